#pragma once

// Derives unwind rules from a method's prologue. Each architecture implements this in
// src/arch/<architecture>/mono/.

#include <jitscope/jitscope.h>

#include <cstdint>
#include <span>
#include <vector>

namespace jitscope::mono {

using FrameRules = std::vector<jitscope_frame_rule>;

// Mono's methods mostly keep no frame pointer, and its own unwind tables are private. But it builds every
// frame from a handful of instructions at the start of the code, and leaves the stack pointer alone after
// them.
FrameRules rules_of_prologue(std::span<const uint8_t> code);

}  // namespace jitscope::mono
