#pragma once

// Polls V8's sampler through its public API before each collection, while all new samples are still there.
// That gives sizes and JavaScript stacks, and nothing else.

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
