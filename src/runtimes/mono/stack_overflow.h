#pragma once

// Lets a traced method that overflows the stack still get its StackOverflowException. Mono throws that only
// for a fault in managed code, and our call hook always runs deeper than its method. So the hook probes the
// stack ahead, and we pass a fault there to Mono with the method's registers. Each architecture
// implements this in src/arch/<architecture>/mono_agent/.

namespace jitscope::mono {

// Call it as Mono loads its profilers, and after trace_heap, whose handler of faults must be the first.
void forward_stack_overflows();

// Only for a hook that managed code called without a wrapper. It does not return if the stack is nearly full.
extern "C" void jitscope_probe_stack();

}  // namespace jitscope::mono
