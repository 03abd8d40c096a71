#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "format/records.h"

namespace jitscope::recorder {

// Finds code that is gone because its memory has been unmapped. An engine does not say when it frees code,
// and one that takes new addresses for each page of its heap never overwrites that code either.
class UnmappedCode {
 public:
  // The text of /proc/PID/maps, and the time just after it was read.
  struct Mappings {
    std::string text;
    Nanos time = 0;
  };
  using Look = std::function<Mappings()>;
  using Remove = std::function<void(const format::CodeRemoved&)>;

  UnmappedCode(Look look, Remove remove) : look_(std::move(look)), remove_(std::move(remove)) {}

  // Call before the record that puts code at `start` is written.
  void note(Nanos time, Address start);

 private:
  void mark();
  void sweep(Nanos time);

  Look look_;
  Remove remove_;
  std::map<Address, bool> pages_;  // Those with code, and whether each was unmapped and has had none since.
  size_t new_pages_ = 0;           // Since the last look.
  std::optional<Nanos> marked_at_;
};

}  // namespace jitscope::recorder
