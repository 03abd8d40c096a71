#pragma once

#include <memory>

#include "v8/engine/engine.h"

namespace jitscope::v8 {

// Reports the objects that V8's sampling heap profiler chooses in one isolate, on that isolate's thread.
class AllocationSampler {
 public:
  // Null if allocations are not recorded, or this V8 cannot sample them. Types and lifetimes need
  // `knows_layout`.
  static std::unique_ptr<AllocationSampler> start(NapiEnv* env, bool knows_layout);

  AllocationSampler(const AllocationSampler&) = delete;
  AllocationSampler& operator=(const AllocationSampler&) = delete;
  virtual ~AllocationSampler() = default;

  virtual void before_marking() = 0;
  virtual void before_collection() = 0;
  virtual void after_collection(bool is_full) = 0;

 protected:
  AllocationSampler() = default;
};

}  // namespace jitscope::v8
