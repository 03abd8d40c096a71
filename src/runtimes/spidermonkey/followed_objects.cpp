#include "spidermonkey/followed_objects.h"

#include <js/HeapAPI.h>
#include <js/shadow/Zone.h>
#include <unistd.h>

#include <algorithm>

#include "common/guard.h"

namespace jitscope::spidermonkey {

FollowedObjects::FollowedObjects(JSContext* engine) : engine_(engine) {
  JS_SetObjectsTenuredCallback(engine, on_tenured, this);
  JS_AddWeakPointerZonesCallback(engine, on_sweep, this);
}

// Another thread's objects go with its context. Those of the main thread were alive to the end.
FollowedObjects::~FollowedObjects() {
  JS_SetObjectsTenuredCallback(engine_, hosts_callback_, hosts_data_);
  JS_RemoveWeakPointerZonesCallback(engine_, on_sweep);
  if (gettid() == getpid()) return;
  for (const std::vector<Entry>* entries : {&young_, &old_}) {
    for (const Entry& entry : *entries) jitscope_objects_freed(&entry.id, 1);
  }
}

void FollowedObjects::add(JSObject* object, uint64_t id) {
  (js::gc::IsInsideNursery(object) ? young_ : old_).push_back({object, id});
}

void FollowedObjects::clear() {
  young_ = std::vector<Entry>();
  old_ = std::vector<Entry>();
}

void FollowedObjects::chain(JSObjectsTenuredCallback callback, void* data) {
  hosts_callback_ = callback;
  hosts_data_ = data;
}

// The nursery is not cleared yet, and the first word of each survivor holds its new address and a low bit.
void FollowedObjects::on_tenured(JSContext* engine, void* self) {
  auto& followed = *static_cast<FollowedObjects*>(self);
  runtimes::guard([&] {
    constexpr uint64_t kForwarded = 1;
    constexpr uint64_t kFlags = 7;
    std::vector<uint64_t> freed;
    std::vector<jitscope_move> promoted;
    for (const Entry& entry : std::exchange(followed.young_, {})) {
      const uint64_t header = *reinterpret_cast<const uint64_t*>(entry.object);
      if ((header & kForwarded) == 0) {
        freed.push_back(entry.id);
        continue;
      }
      promoted.push_back({entry.id, header & ~kFlags, 0});
      followed.old_.push_back({reinterpret_cast<JSObject*>(header & ~kFlags), entry.id});
    }
    jitscope_objects_moved(promoted.data(), promoted.size());
    jitscope_objects_freed(freed.data(), freed.size());
    jitscope_heap_collected(followed.heap_, 0);
  });
  if (followed.hosts_callback_ != nullptr) followed.hosts_callback_(engine, followed.hosts_data_);
}

// It runs for each group of zones, and again after compaction.
void FollowedObjects::on_sweep(JSTracer* tracer, void* self) {
  auto& followed = *static_cast<FollowedObjects*>(self);
  std::vector<Entry>& old = followed.old_;
  if (!followed.is_full_) {
    // Most collections leave out a few small zones.
    const auto left_out = std::count_if(old.begin(), old.end(), [](const Entry& entry) {
      return !JS::shadow::Zone::from(JS::GetTenuredGCThingZone(JS::GCCellPtr(entry.object)))->wasGCStarted();
    });
    followed.is_full_ = static_cast<size_t>(left_out) <= old.size() / 10;
  }
  size_t kept = 0;
  for (Entry entry : old) {
    if (JS_UpdateWeakPointerAfterGCUnbarriered(tracer, &entry.object)) {
      old[kept++] = entry;
    } else {
      jitscope_objects_freed(&entry.id, 1);
    }
  }
  old.resize(kept);
}

void FollowedObjects::after_major_collection() {
  if (const auto is_full = std::exchange(is_full_, {})) jitscope_heap_collected(heap_, *is_full ? 1 : 0);
}

}  // namespace jitscope::spidermonkey
