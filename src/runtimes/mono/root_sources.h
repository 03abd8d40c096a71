#pragma once

// Remembers the purpose of each range of memory that Mono registers as roots, so that a snapshot can name its
// roots. It is thread-safe.

#include <array>
#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>

namespace jitscope::mono {

class RootSources {
 public:
  struct Range {
    uint64_t size;
    uint32_t source;  // A MonoGCRootSource.
    const void* key;  // For static fields, the vtable of their class.
  };
  using Ranges = std::map<uint64_t, Range>;

  void add(uint64_t start, const Range& range);
  void remove(uint64_t start);
  Ranges copy();

 private:
  std::mutex mutex_;
  Ranges ranges_;
  // Mono gives its queues of finalizers and the like the addresses 1, 2 and so on. It registers them in its
  // first collection, when a thread that it has stopped may hold our mutex or malloc's.
  std::array<std::atomic<uint32_t>, 16> low_sources_{};
};

}  // namespace jitscope::mono
