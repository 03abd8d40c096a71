#pragma once

// The steps of unwinding that depend on the instruction set. Most read machine code to find a frame when
// neither the frame pointer nor an unwind table says where it is. Each architecture implements them in its
// capture/frame_search.cpp.

#include <jitscope/jitscope.h>

#include <optional>

#include "elf/registers.h"
#include "elf/unwind_table.h"

namespace jitscope::capture {

// Whether the bytes before `address` are a call instruction.
SIGNAL_SAFE bool is_return_address(uint64_t address, elf::Memory& memory);

// Finds the frame pointer of a function that is making a call. The kernel gives only the pc and sp of a
// waiting thread.
SIGNAL_SAFE std::optional<uint64_t> recover_frame_pointer(uint64_t pc, uint64_t sp,
                                                          const elf::UnwindRule& rule, elf::Memory& memory);

// Whether the traced call whose slot is `slot` can still return to `thunk`. The frames of the thread lie
// above `sp`.
SIGNAL_SAFE bool may_return_to(uint64_t thunk, uint64_t slot, uint64_t sp, elf::Memory& memory);

// The step functions replace `registers` with the caller's. They return false if they cannot, or if their
// case does not apply.

// For interrupted code that has not built its frame yet or has torn it down. Following the frame pointer from
// there would skip the caller.
SIGNAL_SAFE bool step_outside_frame(elf::Registers& registers, elf::Memory& memory);

// For code that is known to have no frame. It may have pushed a few values, all below `limit`.
SIGNAL_SAFE bool step_from_frameless(uint64_t limit, elf::Registers& registers, elf::Memory& memory);

// For a function that has just called the entry stub.
SIGNAL_SAFE bool step_from_entry(elf::Registers& registers, elf::Memory& memory);

// For code that has a frame rule from the host.
SIGNAL_SAFE bool step_by_frame_rule(jitscope_frame_rule rule, bool interrupted, elf::Registers& registers,
                                    elf::Memory& memory);

// The rest exists only where kHasLinkRegister is true.

// For the code that a signal handler returns to, which has no unwind table.
SIGNAL_SAFE bool step_from_signal(elf::Registers& registers, elf::Memory& memory);

// For a waiting thread in a function that has not saved the link register. The kernel does not tell that
// register, so this skips the function's caller.
SIGNAL_SAFE bool step_without_link(elf::Registers& registers, elf::Memory& memory);

// Replaces a stack pointer that is only a bound with the one that `rule` counts from, if it can.
SIGNAL_SAFE void find_exact_sp(const elf::UnwindRule& rule, elf::Registers& registers, elf::Memory& memory);

}  // namespace jitscope::capture
