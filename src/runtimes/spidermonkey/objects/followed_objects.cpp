#include "spidermonkey/objects/followed_objects.h"

#include <js/HeapAPI.h>
#include <js/shadow/Zone.h>

#include <algorithm>
#include <utility>

namespace jitscope::spidermonkey {

using runtimes::ObjectState;

FollowedObjects::FollowedObjects(JSContext* engine) : engine_(engine) {
  JS_SetObjectsTenuredCallback(engine, on_tenured, this);
  JS_AddWeakPointerZonesCallback(engine, on_sweep, this);
}

FollowedObjects::~FollowedObjects() {
  JS_SetObjectsTenuredCallback(engine_, hosts_callback_, hosts_data_);
  JS_RemoveWeakPointerZonesCallback(engine_, on_sweep);
  survivors_.clear(runtimes::outcome_at_heap_end());
}

void FollowedObjects::add(JSObject* object, uint64_t id) {
  survivors_.add(id, object, js::gc::IsInsideNursery(object));
}

void FollowedObjects::clear() { survivors_.clear(runtimes::Outcome::alive); }

void FollowedObjects::chain(JSObjectsTenuredCallback callback, void* data) {
  hosts_callback_ = callback;
  hosts_data_ = data;
}

// The nursery is not cleared yet, and the first word of each survivor holds its new address and a low bit.
void FollowedObjects::on_tenured(auto* context, void* self) {
  auto& followed = *static_cast<FollowedObjects*>(self);
  followed.survivors_.sweep_young([](JSObject*& object) {
    constexpr uint64_t kForwarded = 1;
    constexpr uint64_t kFlags = 7;
    const uint64_t header = *reinterpret_cast<const uint64_t*>(object);
    if ((header & kForwarded) == 0) return ObjectState::dead();
    object = reinterpret_cast<JSObject*>(header & ~kFlags);
    // A host can choose a nursery that keeps its survivors for one more collection.
    return js::gc::IsInsideNursery(object) ? ObjectState::young() : ObjectState::old(header & ~kFlags);
  });
  jitscope_heap_collected(followed.heap_, 0);
  if (followed.hosts_callback_ != nullptr) followed.hosts_callback_(context, followed.hosts_data_);
}

// It runs for each group of zones, and again after compaction.
void FollowedObjects::on_sweep(JSTracer* tracer, void* self) {
  auto& followed = *static_cast<FollowedObjects*>(self);
  if (!followed.is_full_) {
    // Most collections leave out a few small zones.
    const auto old = followed.survivors_.old();
    const auto left_out = std::count_if(old.begin(), old.end(), [](const auto& entry) {
      return !JS::shadow::Zone::from(JS::GetTenuredGCThingZone(JS::GCCellPtr(entry.handle)))->wasGCStarted();
    });
    followed.is_full_ = static_cast<size_t>(left_out) <= old.size() / 10;
  }
  followed.survivors_.sweep_old([&](JSObject*& object) {
    return JS_UpdateWeakPointerAfterGCUnbarriered(tracer, &object)
               ? ObjectState::old(reinterpret_cast<uint64_t>(object))
               : ObjectState::dead();
  });
}

void FollowedObjects::after_major_collection() {
  if (const auto is_full = std::exchange(is_full_, {})) jitscope_heap_collected(heap_, *is_full ? 1 : 0);
}

}  // namespace jitscope::spidermonkey
