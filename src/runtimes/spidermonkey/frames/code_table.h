#pragma once

// Reads the engine's table of its generated code, and the bytecode that each address stands for. All of this
// is safe in a signal handler.

#include <cstdint>
#include <optional>
#include <span>

#include "spidermonkey/frames/engine_reader.h"

namespace jitscope::spidermonkey {

// An entry of the table. All its numbers are addresses.
struct Code {
  enum class Kind { other, baseline, ion, ion_cache };

  static Code of_entry(const EngineReader& read, uint64_t entry);

  // Searches the table of the context `engine`. The result is empty if no code is there.
  static Code at(const EngineReader& read, uint64_t engine, uint64_t pc);

  bool contains(uint64_t pc) const { return pc >= start && pc < end; }

  Kind kind = Kind::other;
  uint64_t start = 0;
  uint64_t end = 0;
  uint64_t cell = 0;     // The collector's object for it.
  uint64_t script = 0;   // The one that was compiled.
  uint64_t scripts = 0;  // Ion's pairs of a script and its label.
  uint64_t regions = 0;  // Ion's table of positions.
  uint64_t rejoin = 0;   // Where an inline cache goes back to Ion's code.
};

struct Position {
  uint64_t script;
  uint64_t label;
  uint32_t bytecode;  // An offset.
};

// In these two, an address belongs to the instruction that ends there.

// Fills `positions` from the innermost inlined function, and returns the part that is filled.
std::span<const Position> ion_positions(const EngineReader& read, const Code& code, uint64_t pc,
                                        std::span<Position> positions);

// The engine lists only the calls in baseline code, but most bytecodes make one. This gives the next call.
struct BaselineCall {
  uint64_t return_address;
  uint32_t bytecode;
};
std::optional<BaselineCall> next_baseline_call(const EngineReader& read, const Code& code, uint64_t pc);

}  // namespace jitscope::spidermonkey
