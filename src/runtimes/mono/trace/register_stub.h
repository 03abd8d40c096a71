#pragma once

// The entry from Mono's callbacks into the heap tracer. The tracer must see every reference that the thread
// has in registers, and must leave no reference behind on the stack.

#include <mono/metadata/profiler.h>

#include <cstdint>

#include "arch/mono_agent/constants.h"

// Pushes the callee-saved registers, and calls `body` with their address. Then it clears the used stack
// below. Otherwise a later native frame would have stale references in its unused slots, which would revive
// dead objects.
extern "C" void jitscope_call_with_registers(void (*body)(void* argument, const uint64_t* registers),
                                             void* argument);

namespace jitscope::mono {

// A callback of Mono's that passes its second argument on to `body`.
template <auto body, class Argument, class... Rest>
void with_registers(MonoProfiler* /*profiler*/, Argument* argument, Rest... /*rest*/) {
  jitscope_call_with_registers(
      [](void* given, const uint64_t* registers) { body(static_cast<Argument*>(given), registers); },
      argument);
}

}  // namespace jitscope::mono
