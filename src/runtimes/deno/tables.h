#pragma once

// Finds V8's tables in Deno's binary by their contents, and its instance types by their names.

#include <optional>
#include <span>
#include <string_view>

#include "common/executable.h"
#include "deno/functions.h"

namespace jitscope::deno {

// Stands in for the v8dbg_ constants, which Deno's V8 is built without. V8 must be initialised.
std::optional<int> find_constant(const Functions& v8, std::string_view name);

// A row for each of the three operand widths. Empty if it is not found.
std::span<const uint8_t> find_bytecode_sizes(const runtimes::Segment& constants);

}  // namespace jitscope::deno
