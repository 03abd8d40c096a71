#include "common/allocations.h"

namespace jitscope::runtimes {

// The frame pointer points to the caller's rbp. Above that is the return address, and then the caller's
// frame.
void start_stack_above(const void* frame, jitscope_allocation& allocation) {
  const auto* words = static_cast<const uint64_t*>(frame);
  allocation.fp = words[0];
  allocation.pc = words[1];
  allocation.sp = reinterpret_cast<uint64_t>(words + 2);
}

}  // namespace jitscope::runtimes
