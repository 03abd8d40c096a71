#pragma once

#include <mono/metadata/object.h>

#include <cstdint>
#include <deque>
#include <mutex>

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
  struct Entry {
    uint64_t id;
    uint32_t handle;
    bool is_young;
  };

  std::mutex mutex_;
  std::deque<Entry> entries_;  // Old ones, then those that a minor collection must look at, then unused ones.
  size_t old_end_ = 0;
  size_t end_ = 0;
};

}  // namespace jitscope::mono
