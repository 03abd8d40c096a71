#include "mono/stack_overflow.h"

// On arm64 Mono throws no StackOverflowException. An overflow ends the process, with or without our hooks.

namespace jitscope::mono {

void forward_stack_overflows() {}

extern "C" void jitscope_probe_stack() {}

}  // namespace jitscope::mono
