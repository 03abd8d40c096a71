#pragma once

// Reads the registers of a thread that a signal has interrupted. These functions are signal-safe.
// Each architecture implements them in src/arch/<architecture>/mono_agent/.

#include <ucontext.h>

#include <cstdint>
#include <span>

namespace jitscope::mono {

// The lowest word of the stack that is in use.
const uint64_t* stack_top_of(const mcontext_t& context);

// The registers that can hold a reference to an object.
std::span<const uint64_t> general_registers_of(const mcontext_t& context);

}  // namespace jitscope::mono
