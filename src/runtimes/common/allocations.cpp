#include "common/allocations.h"

#include <atomic>
#include <cmath>

#include "arch/stack_frame.h"

namespace jitscope::runtimes {

std::optional<jitscope_sampling> wanted_sampling() {
  jitscope_sampling sampling{.struct_size = sizeof sampling};
  return jitscope_get_sampling(&sampling) == JITSCOPE_OK ? std::optional(sampling) : std::nullopt;
}

uint64_t interval_for(const char* engine, const jitscope_sampling& sampling) {
  if (sampling.mode == JITSCOPE_SAMPLE_BY_BYTES) return sampling.interval;
  jitscope_warn(
      (engine + std::string(" can sample allocations only by bytes, so it uses the default interval; "
                            "--allocs=BYTES sets another"))
          .c_str());
  return JITSCOPE_DEFAULT_INTERVAL;
}

double chance_by_bytes(uint64_t size, uint64_t interval) {
  return -std::expm1(-static_cast<double>(size) / static_cast<double>(interval));
}

uint32_t new_heap_number() {
  static std::atomic<uint32_t> count = 0;
  return count++;
}

void start_stack_above(const void* frame, jitscope_allocation& allocation) {
  const CallerRegisters caller = caller_of_frame(frame);
  allocation.pc = caller.pc;
  allocation.sp = caller.sp;
  allocation.fp = caller.fp;
}

}  // namespace jitscope::runtimes
