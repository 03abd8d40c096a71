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

  // Makes the patches that start() would make, for a caller that must choose when. Only the first call does
  // anything.
  static void patch_engine(bool knows_layout);

  AllocationSampler(const AllocationSampler&) = delete;
  AllocationSampler& operator=(const AllocationSampler&) = delete;
  virtual ~AllocationSampler() = default;

  virtual void before_marking() = 0;
  virtual void before_collection() = 0;
  virtual void after_collection(bool is_full) = 0;

  // Stops V8's sampler in an isolate that lives on. Only the destructor may follow.
  virtual void detach() = 0;

 protected:
  AllocationSampler() = default;
};

}  // namespace jitscope::v8
