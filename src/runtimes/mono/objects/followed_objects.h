#pragma once

#include <mono/metadata/object.h>

#include <cstdint>
#include <mutex>

#include "common/survivor_tracker.h"

namespace jitscope::mono {

// The sampled objects that are not freed yet. Each has a weak handle, which keeps its identity across moves,
// pinning and finalizers.
class FollowedObjects {
 public:
  void add(MonoObject* object, uint64_t id, bool is_young);

  // Reports a collection, with its deaths and promotions. It does not allocate. Unless it may wait, it
  // returns false if a suspended thread is adding an object.
  bool sweep(bool is_full, bool may_wait);

  void clear();

 private:
  std::mutex mutex_;
  runtimes::SurvivorTracker<uint32_t> survivors_;  // Mono's GC handles are numbers.
};

}  // namespace jitscope::mono
