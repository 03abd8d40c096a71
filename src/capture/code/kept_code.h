#pragma once

#include <atomic>
#include <memory>
#include <string_view>

#include "base/signal_safe.h"
#include "format/records.h"

namespace jitscope::capture {

// The library's copy of a piece of announced code, in a single allocation. It does not store the address,
// because code can move.
class KeptCode {
 public:
  struct Free {
    void operator()(KeptCode* code) const { operator delete(code); }
  };
  using Owner = std::unique_ptr<KeptCode, Free>;

  static Owner create(const format::CodeAdded& record, uint64_t serial);

  SIGNAL_SAFE std::string_view name() const { return {bytes(), name_size_}; }

  // The result's strings point into this object.
  format::CodeAdded record_at(Address start, uint64_t size) const;

  uint64_t serial = 0;

  format::CodeKind kind = format::CodeKind::function;
  std::atomic<uint32_t> function_id = 0;  // For call tracing; 0 until that needs it.

 private:
  const char* bytes() const { return reinterpret_cast<const char*>(this + 1); }

  size_t name_size_ = 0;
  size_t rest_size_ = 0;
};

}  // namespace jitscope::capture
