#pragma once

#include <mono/metadata/object.h>

#include <cstdint>
#include <mutex>

#include "common/survivor_tracker.h"

namespace jitscope::mono {

// Follows sampled objects through Mono's weak handles, which survive moves, pinning and finalizers. It is
// thread-safe.
class FollowedObjects {
 public:
  void add(MonoObject* object, uint64_t id, bool is_young);

  // Reports a collection, with its deaths and promotions. It neither allocates nor frees, so it may run while
  // the world is stopped. Without `may_wait`, it returns false if a suspended thread is inside add().
  bool sweep(bool is_full, bool may_wait);

  void clear();

 private:
  std::mutex mutex_;
  runtimes::SurvivorTracker<uint32_t> survivors_;  // Mono's GC handles are numbers.
};

}  // namespace jitscope::mono
