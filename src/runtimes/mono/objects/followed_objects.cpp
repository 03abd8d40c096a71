#include "mono/objects/followed_objects.h"

#include <jitscope/jitscope.h>
#include <mono/metadata/mono-gc.h>

#include <utility>

namespace jitscope::mono {
namespace {

using runtimes::ObjectState;

ObjectState look_through(uint32_t handle) {
  MonoObject* object = mono_gchandle_get_target(handle);
  if (object == nullptr) {
    mono_gchandle_free(handle);
    return ObjectState::dead();
  }
  return mono_gc_get_generation(object) == 0 ? ObjectState::young()
                                             : ObjectState::old(reinterpret_cast<uint64_t>(object));
}

}  // namespace

void FollowedObjects::add(MonoObject* object, uint64_t id, bool is_young) {
  // Mono may suspend the thread in this call, so the lock comes after it.
  const uint32_t handle = mono_gchandle_new_weakref(object, 1);
  const std::lock_guard lock(mutex_);
  survivors_.add(id, handle, is_young);
}

bool FollowedObjects::sweep(bool is_full, bool may_wait) {
  const auto lock = may_wait ? std::unique_lock(mutex_) : std::unique_lock(mutex_, std::try_to_lock);
  if (!lock) return false;
  if (is_full) survivors_.sweep_old(look_through);
  survivors_.sweep_young(look_through);
  jitscope_heap_collected(0, is_full ? 1 : 0);
  return true;
}

void FollowedObjects::clear() {
  runtimes::SurvivorTracker<uint32_t> taken;
  {
    const std::lock_guard lock(mutex_);
    std::swap(taken, survivors_);
  }
  for (const auto& entry : taken.all()) mono_gchandle_free(entry.handle);
}

}  // namespace jitscope::mono
