#pragma once

// The fallback allocation sampler, for a V8 on which HookedSampler does not work. It polls V8's public API
// before each collection, while all new samples are still alive. That gives only sizes and JavaScript stacks.

#include "v8/allocations/allocation_sampler.h"
#include "v8/allocations/buffer_sampler.h"

namespace jitscope::v8 {

class PublicSampler final : public AllocationSampler {
 public:
  PublicSampler(NapiEnv* env, uint64_t interval);
  ~PublicSampler() override;

  void before_marking() override {}
  void before_collection() override;
  void after_collection(bool /*is_full*/) override {}
  void detach() override;

 private:
  // Returns false if it cannot go on.
  bool report_new_samples(AllocationProfile& profile);

  NapiEnv* env_;
  HeapProfiler* profiler_ = engine().heap_profiler(engine().current_isolate());
  uint64_t interval_;
  BufferSampler buffers_{std::nullopt};
  uint64_t last_sample_ = 0;
  bool is_polling_ = true;
};

}  // namespace jitscope::v8
