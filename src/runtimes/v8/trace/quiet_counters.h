#pragma once

// At each call, V8's interpreter writes counters that only its compilers read. They lie all over the old
// generation, so the heap tracer would have to compare most of its pages at each allocation. These functions
// stop those writes. Any thread may call them.

#include <cstdint>
#include <span>
#include <string_view>

namespace jitscope::v8 {

// For each builtin and bytecode handler. It does nothing after restore_counters().
void silence_counters(std::string_view name, std::span<uint8_t> code);

// For when they are needed after all, as for code coverage.
void restore_counters();

}  // namespace jitscope::v8
