#pragma once

// Reads and changes the registers of a thread that a signal has interrupted. These functions are signal-safe.
// Each architecture implements them in src/arch/<architecture>/mono_agent/.

#include <ucontext.h>
#include <unwind.h>

#include <cstdint>
#include <span>

namespace jitscope::mono {

uint64_t pc_of(const mcontext_t& context);
void set_pc(mcontext_t& context, uint64_t pc);

// The lowest word of the stack that is in use.
const uint64_t* stack_top_of(const mcontext_t& context);

// The registers that can hold a reference to an object.
std::span<const uint64_t> general_registers_of(const mcontext_t& context);

// Gives `context` the pc, stack pointer and callee-saved registers that the unwinder has found for `frame`.
void set_frame(mcontext_t& context, _Unwind_Context* frame);

}  // namespace jitscope::mono
