#pragma once

// Reads the table from machine code to IL offsets that Mono keeps for its stack traces. The table's location
// and format are private.

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "cil/symbol_file.h"

namespace jitscope::mono {

using cil::SequencePoint;

// Whether this version is known to lay them out as we expect.
bool has_known_sequence_points(std::string_view version);

// `jit_info` is the MonoJitInfo of `code`. Empty if it has none, or does not look as expected.
std::vector<SequencePoint> sequence_points_of(const void* jit_info, std::span<const uint8_t> code);

}  // namespace jitscope::mono
