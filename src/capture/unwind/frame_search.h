#pragma once

// Finds frames by looking at x86-64 code, for the moments when neither the frame pointer nor an unwind
// table tells where they are.

#include <optional>

#include "arch/registers.h"
#include "elf/unwind_table.h"

namespace jitscope::capture {

// Whether the bytes before `address` are a call instruction.
SIGNAL_SAFE bool is_return_address(uint64_t address, elf::Memory& memory);

// The stack slot that holds the return address of interrupted code that has not built its frame yet or has
// torn it down. Following the frame pointer from there would skip the caller.
SIGNAL_SAFE std::optional<uint64_t> return_slot_outside_frame(uint64_t pc, uint64_t sp, elf::Memory& memory);

// The same for code that is known to have no frame, but may have pushed a few values.
SIGNAL_SAFE std::optional<uint64_t> return_slot_of_frameless(uint64_t sp, uint64_t fp, elf::Memory& memory);

// Whether interrupted code has just freed its frame, by `leave` if it `uses_fp` and else by `add rsp`, and is
// about to return or jump.
SIGNAL_SAFE bool has_freed_frame(uint64_t pc, bool uses_fp, elf::Memory& memory);

// The frame pointer of a function that is in a call. The kernel tells only a waiting thread's pc and sp.
SIGNAL_SAFE std::optional<uint64_t> recover_frame_pointer(uint64_t pc, uint64_t sp,
                                                          const elf::UnwindRule& rule, elf::Memory& memory);

}  // namespace jitscope::capture
