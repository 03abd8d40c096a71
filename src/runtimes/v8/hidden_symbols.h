#pragma once

#include <cstdint>
#include <span>

namespace jitscope::v8 {

// Data that newer builds of V8 do not export. The tables change between patch releases, so a copy of ours
// could be silently wrong. They are looked up in the binary's symbol table, and are empty if it is stripped.
struct HiddenSymbols {
  const char* (*deopt_reason_name)(uint32_t reason) = nullptr;
  std::span<const uint8_t> bytecode_sizes;  // A row for each of the three operand widths.
  std::span<uint8_t> flag_values;
};

// The first call may read the binary, which takes a few milliseconds.
const HiddenSymbols& hidden_symbols();

}  // namespace jitscope::v8
