#pragma once

// Turns the runtime's unwind data into frame rules. Each architecture implements this in
// src/arch/<architecture>/dotnet/.

#include <jitscope/jitscope.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace jitscope::dotnet {

// The size of an entry of a function table. Each starts with the 32-bit offset of a piece of code: a method's
// body or one of its exception handlers.
extern const size_t kFunctionEntrySize;

// The size of the piece that the first of `entries` describes. Its offsets are from `base`.
uint64_t size_of_piece(uint64_t base, std::string_view entries);

// `entries` starts with those of `code`, and may go on. Without entries, the
// rules follow the frame pointer.
std::vector<jitscope_frame_rule> frame_rules_of(std::string_view code, uint64_t base,
                                                std::string_view entries);

// The runtime's fault handler makes it look as if the faulting instruction were a return address. If that is
// a method's first, the sampler finds no rule for the byte before it. This unwinds such a frame, and leaves
// others alone.
void step_out_of_first_instruction(jitscope_frame& frame);

}  // namespace jitscope::dotnet
