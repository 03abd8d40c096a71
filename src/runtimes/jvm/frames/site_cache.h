#pragma once

// Remembers the places that samples have seen, since reading one from the JVM takes a dozen checked reads.
// All threads share it, in signal handlers. Nobody waits: an entry that is in use counts as missing.

#include <array>
#include <atomic>
#include <cstddef>

#include "jvm/engine/methods.h"

namespace jitscope::jvm {

class SiteCache {
 public:
  struct Key {
    uint64_t place;
    uint64_t owner;  // It must differ once `place` is used for other code.
    bool operator==(const Key&) const = default;
  };

  // Calls `use(const Site&)`, after `describe(Site&)` if the key is new. Returns false if that fails.
  template <class Describe, class Use>
  bool with_site(Key key, const Describe& describe, const Use& use) {
    constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    Entry& entry = entries_[((key.place + key.owner) * kGoldenRatio >> 32) % entries_.size()];
    if (entry.is_busy.exchange(true, std::memory_order_acquire)) {
      Site site;
      if (!describe(site)) return false;
      use(site);
      return true;
    }
    if (entry.key != key) entry.key = describe(entry.site) ? key : Key{};
    const bool is_known = entry.key != Key{};
    if (is_known) use(entry.site);
    entry.is_busy.store(false, std::memory_order_release);
    return is_known;
  }

 private:
  struct alignas(64) Entry {
    std::atomic<bool> is_busy = false;
    Key key{};
    Site site{};
  };

  std::array<Entry, 8192> entries_{};
};

}  // namespace jitscope::jvm
