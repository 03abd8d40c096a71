#pragma once

// The usual allocation sampler on V8, which gives types and lifetimes. V8's own sampler makes a weak handle
// for each object that it chooses. We patch MakeWeak to get that handle, and through it the object's
// generation and death. Only the isolate's thread uses it.

#include <vector>

#include "common/allocations.h"
#include "common/survivor_tracker.h"
#include "v8/allocations/allocation_sampler.h"
#include "v8/allocations/buffer_sampler.h"

namespace jitscope::v8 {

class HookedSampler final : public AllocationSampler {
 public:
  // Only the first call patches V8. Returns whether that worked.
  static bool patch_engine();

  // It patches V8 if need be. No sampler may be running in the isolate.
  static bool passes_self_check(NapiEnv* env);

  HookedSampler(NapiEnv* env, uint64_t interval);
  ~HookedSampler() override;

  void before_marking() override { jitscope_heap_marking_started(heap_); }
  void before_collection() override;
  void after_collection(bool is_full) override;
  void detach() override;

 private:
  struct Sample {
    uint64_t key = 0;  // The address of V8's own record of the sample.
    Handle handle = nullptr;
    bool has_type = false;
  };

  static void on_make_weak(Tagged* location, void* parameter, Engine::WeakCallback callback, int type);
  static void on_death(const WeakInfo& info);
  static void on_interrupt(Isolate* isolate, void* data);
  static bool on_start(HeapProfiler* profiler, uint64_t interval, int depth, int flags, void* callback);
  static void on_stop(HeapProfiler* profiler);

  // Returns whether it follows the object.
  bool add(Handle handle, const void* record, const void* frame);
  void report_types(bool is_between_steps);
  void stop(runtimes::Outcome outcome);

  NapiEnv* env_;
  Isolate* isolate_ = engine().current_isolate();
  uint64_t interval_;
  uint32_t heap_ = runtimes::new_heap_number();
  BufferSampler buffers_{heap_};
  bool is_interrupt_due_ = false;
  runtimes::SurvivorTracker<Sample> survivors_;
  // These may hold the keys of dead objects, which V8 may have reused.
  std::vector<uint64_t> untyped_;
  std::vector<uint64_t> awaiting_interrupt_;
};

}  // namespace jitscope::v8
