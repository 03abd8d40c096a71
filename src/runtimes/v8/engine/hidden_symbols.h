#pragma once

// Finds functions and tables that V8 does not export, through its binary's symbol table.

#include <cstdint>
#include <span>
#include <vector>

namespace jitscope::v8 {

using MachineCode = std::span<uint8_t>;

// The parts of the Maglev compiler that maglev_positions.h listens to.
struct MaglevFunctions {
  MachineCode compile;                   // On a compiler thread: builds a function's graph and assembles it.
  MachineCode add_node;                  // To the graph.
  MachineCode finish;                    // On the isolate's thread: makes the code object.
  std::vector<MachineCode> emitters;     // One for each kind of node.
  std::vector<MachineCode> dispatchers;  // They call the emitters.
};

// Each member is empty if the binary is stripped. We keep no copy of the tables, because they change between
// patch releases and a copy could be silently wrong.
struct HiddenSymbols {
  const char* (*deopt_reason_name)(uint32_t reason) = nullptr;
  std::span<const uint8_t> bytecode_sizes;  // A row for each of the three operand widths.
  std::span<uint8_t> flag_values;
  MaglevFunctions maglev;
};

// The first call may read the binary, which takes a few milliseconds.
const HiddenSymbols& hidden_symbols();

}  // namespace jitscope::v8
