#pragma once

// The steps of unwinding that depend on the instruction set. Most read machine code to find a frame when
// neither the frame pointer nor an unwind table says where it is. Each architecture implements them in its
// capture/frame_search.cpp.

#include <jitscope/jitscope.h>

#include <optional>

#include "arch/registers.h"
#include "elf/unwind_table.h"

namespace jitscope::capture {

// Whether the bytes before `address` are a call instruction.
SIGNAL_SAFE bool is_return_address(uint64_t address, elf::Memory& memory);

// The stack slot that holds the return address of interrupted code that has not built its frame yet or has
// torn it down. Following the frame pointer from there would skip the caller.
SIGNAL_SAFE std::optional<uint64_t> return_slot_outside_frame(uint64_t pc, uint64_t sp, elf::Memory& memory);

// Like return_slot_outside_frame, for code that is known to have no frame but may have pushed a few values.
SIGNAL_SAFE std::optional<uint64_t> return_slot_of_frameless(uint64_t sp, uint64_t fp, elf::Memory& memory);

// Whether interrupted code has just freed its frame and is about to return or jump. `uses_fp` says whether
// the frame was addressed from the frame pointer.
SIGNAL_SAFE bool has_freed_frame(uint64_t pc, bool uses_fp, elf::Memory& memory);

// Finds the frame pointer of a function that is making a call. The kernel gives only the pc and sp of a
// waiting thread.
SIGNAL_SAFE std::optional<uint64_t> recover_frame_pointer(uint64_t pc, uint64_t sp,
                                                          const elf::UnwindRule& rule, elf::Memory& memory);

// These two replace `registers` with the caller's, and return false if they cannot. The first is for a
// function that has just called the entry stub, and the second for code that has a frame rule from the host.
SIGNAL_SAFE bool step_from_entry(elf::Registers& registers, elf::Memory& memory);
SIGNAL_SAFE bool step_by_frame_rule(jitscope_frame_rule rule, bool interrupted, elf::Registers& registers,
                                    elf::Memory& memory);

}  // namespace jitscope::capture
