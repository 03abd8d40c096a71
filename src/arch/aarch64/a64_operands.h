#pragma once

// Reads the instructions of an engine's code, and the constants and offsets in them.

#include <cstdint>
#include <cstring>
#include <optional>
#include <span>

#include "arch/a64.h"

namespace jitscope::a64 {

// The number that stands for the stack pointer in an address, and in `add` and `sub` with a constant.
constexpr unsigned kSp = 31;

// 0, which is no instruction, beyond the end of `code`.
inline Instruction read(std::span<const uint8_t> code, uint64_t offset) {
  Instruction found = 0;
  if (offset < code.size() && code.size() - offset >= kSize) std::memcpy(&found, &code[offset], kSize);
  return found;
}

// The first instructions of a function, without the landing pad that -mbranch-protection adds.
inline const Instruction* start_of(const void* function) {
  constexpr Instruction kLandingPad = 0xd503245f;  // bti c
  const auto* code = static_cast<const Instruction*>(function);
  return *code == kLandingPad ? code + 1 : code;
}

// The second source of an instruction that has two registers as its sources.
constexpr unsigned third_register(Instruction code) { return field(code, 16, 5); }

// What `add` or `sub` adds to a 64-bit register, if that is a constant. `mov` from or to sp adds 0.
constexpr std::optional<int64_t> added_constant(Instruction code) {
  if ((code & 0xbf800000) != 0x91000000) return std::nullopt;
  const int64_t constant = int64_t{field(code, 10, 12)} << 12 * field(code, 22, 1);
  return field(code, 30, 1) != 0 ? -constant : constant;
}

// For movz and movk, which load a constant 16 bits at a time: the register's new value.
constexpr std::optional<uint64_t> moved_constant(Instruction code, uint64_t old_value) {
  if ((code & 0x5f800000) != 0x52800000) return std::nullopt;
  const unsigned shift = 16 * field(code, 21, 2);
  const uint64_t kept = field(code, 29, 1) != 0 ? old_value & ~(uint64_t{0xffff} << shift) : 0;
  return kept | uint64_t{field(code, 5, 16)} << shift;
}

// For ldr and ldur of a general register of `size` bytes: the constant that they add to their base.
constexpr std::optional<int64_t> load_offset(Instruction code, unsigned size = 8) {
  if (1U << field(code, 30, 2) != size) return std::nullopt;
  if ((code & 0x3fc00000) == 0x39400000) return field(code, 10, 12) * size;
  if ((code & 0x3fe00c00) == 0x38400000) return signed_field(code, 12, 9);
  return std::nullopt;
}

// The same for str and stur.
constexpr std::optional<int64_t> store_offset(Instruction code, unsigned size = 8) {
  return load_offset(code ^ 1U << 22, size);
}

}  // namespace jitscope::a64
