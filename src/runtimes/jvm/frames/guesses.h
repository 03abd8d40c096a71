#pragma once

// A frame that has made a call has an exact layout. An interrupted one may be half built, so each guess at
// its caller is checked against the code cache. All of this is safe in a signal handler.

#include <initializer_list>

#include "jvm/frames/machine_frames.h"

namespace jitscope::jvm {

bool is_near_above(uint64_t address, uint64_t sp);

// Stacks are full of stale return addresses, so the caller's own frame must look right as well.
bool is_plausible(const Frame& frame, const CallerRegisters& caller);
Caller first_plausible(const Frame& frame, std::initializer_list<CallerRegisters> guesses);

// The caller, if the return address is `depth` bytes above the stack pointer.
CallerRegisters above(const Frame& frame, uint64_t depth, bool has_saved_fp);
CallerRegisters by_frame_pointer(const Frame& frame);

}  // namespace jitscope::jvm
