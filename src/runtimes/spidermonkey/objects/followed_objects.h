#pragma once

#include <js/GCAPI.h>

#include <optional>

#include "common/allocations.h"
#include "common/survivor_tracker.h"

namespace jitscope::spidermonkey {

// Follows the sampled objects of one context, on its thread. It holds raw pointers that the collector does
// not trace, and updates them in the engine's tenuring and sweeping callbacks.
class FollowedObjects {
 public:
  explicit FollowedObjects(JSContext* engine);
  FollowedObjects(const FollowedObjects&) = delete;
  FollowedObjects& operator=(const FollowedObjects&) = delete;
  ~FollowedObjects();

  uint32_t heap() const { return heap_; }

  void add(JSObject* object, uint64_t id);
  void after_major_collection();
  void clear();

  // The engine has one slot for this callback. Ours stays there, and calls the host's.
  void chain(JSObjectsTenuredCallback callback, void* data);

 private:
  static void on_tenured(auto* context, void* self);
  static void on_sweep(JSTracer* tracer, void* self);

  JSContext* engine_;
  uint32_t heap_ = runtimes::new_heap_number();
  runtimes::SurvivorTracker<JSObject*> survivors_;
  std::optional<bool> is_full_;  // Of the major collection that is under way, once it sweeps.
  JSObjectsTenuredCallback hosts_callback_ = nullptr;
  void* hosts_data_ = nullptr;
};

}  // namespace jitscope::spidermonkey
