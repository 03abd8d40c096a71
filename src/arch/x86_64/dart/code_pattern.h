#pragma once

// Searches the VM's machine code for instructions, and reads their operands.

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "dart/engine/vm_symbols.h"

namespace jitscope::dart {

// Bytes in hexadecimal, as in "48 8b 8? ## ## ## ##". A digit ? matches anything. So do the bytes ##, and
// they make up the operand, lowest first.
class CodePattern {
 public:
  struct Match {
    const uint8_t* start;
    const uint8_t* end;
    uint32_t operand;

    // Where the operand leads if it is a distance from the end.
    uint64_t target() const { return reinterpret_cast<uint64_t>(end) + static_cast<int32_t>(operand); }
  };

  explicit CodePattern(std::string_view text);

  std::vector<Match> find_all(std::span<const uint8_t> code) const;

 private:
  struct Byte {
    uint8_t value = 0;
    uint8_t mask = 0;
    bool is_operand = false;
  };

  std::vector<Byte> bytes_;
};

// Returns whether the pattern occurs in a function of this name, and always with the same operand.
bool find_operand(const VmSymbols& symbols, std::string_view function, std::string_view pattern,
                  uint32_t& operand);

// Whether these bytes start a mov or movsxd from [REGISTER + OFFSET]. Mode 1 is for an offset of one byte,
// and 2 for one of four.
inline bool is_load(const uint8_t* opcode, int mode) {
  return (opcode[0] == 0x8b || opcode[0] == 0x63) && opcode[1] >> 6 == mode;
}

}  // namespace jitscope::dart
