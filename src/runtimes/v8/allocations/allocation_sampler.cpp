#include "v8/allocations/allocation_sampler.h"

#include "common/allocations.h"
#include "v8/allocations/hooked_sampler.h"
#include "v8/allocations/public_sampler.h"

namespace jitscope::v8 {

void AllocationSampler::patch_engine(bool knows_layout) {
  if (knows_layout) HookedSampler::patch_engine();
  BufferSampler::patch_engine();
}

std::unique_ptr<AllocationSampler> AllocationSampler::start(NapiEnv* env, bool knows_layout) {
  const auto sampling = runtimes::wanted_sampling();
  if (!sampling) return nullptr;
  const Engine& v8 = engine();
  if (!v8.has_sampler) {
    jitscope_warn("allocations are not recorded: this V8 does not export its heap sampler");
    return nullptr;
  }
  HeapProfiler* profiler = v8.heap_profiler(v8.current_isolate());
  const uint64_t interval = runtimes::interval_for("V8", *sampling);
  if (!v8.start_sampler(profiler, interval, 1, 0, nullptr)) {
    jitscope_warn("allocations are not recorded: V8 has one heap sampler, and the program uses it");
    return nullptr;
  }
  v8.stop_sampler(profiler);

  if (knows_layout && HookedSampler::passes_self_check(env))
    return std::make_unique<HookedSampler>(env, interval);
  jitscope_warn(
      "our hook on this V8's heap sampler failed its self-check, so allocations have no types, lines, "
      "nursery "
      "shares or lifetimes");
  return std::make_unique<PublicSampler>(env, interval);
}

}  // namespace jitscope::v8
