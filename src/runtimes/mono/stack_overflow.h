#pragma once

// Mono makes an exception of a stack overflow only in managed code, and a hook always runs deeper than the
// method that it is for. So the hook looks ahead, and a fault there is passed to Mono as that method's.

namespace jitscope::mono {

// Call it as Mono loads its profilers, and after trace_heap, whose handler of faults must be the first.
void forward_stack_overflows();

// Only for a hook that managed code called without a wrapper. It does not return if the stack is nearly full.
extern "C" void jitscope_probe_stack();

}  // namespace jitscope::mono
