#pragma once

// The way from Mono into the tracer, which must see all references that the thread has, and leave none
// behind.

#include <mono/metadata/profiler.h>

#include <cstdint>

#include "arch/mono_agent/constants.h"

// Pushes the registers that calls keep, and calls `body` with their address. Then it clears the used stack
// below, or a later native frame would show old references in its gaps, and so bring dead objects back.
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
