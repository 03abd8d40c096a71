#pragma once

// Recognises and makes the few instructions of A64, arm64's instruction set, that we deal with. Every
// instruction is one aligned word of 32 bits. All of this is safe in a signal handler.

#include <cstdint>
#include <optional>

namespace jitscope::a64 {

using Instruction = uint32_t;
constexpr uint64_t kSize = sizeof(Instruction);

// A call may change x16 and x17 on its way, so they are free at the start of a function.
constexpr unsigned kIp0 = 16;
constexpr unsigned kIp1 = 17;
constexpr unsigned kFp = 29;
constexpr unsigned kLr = 30;

constexpr Instruction kNop = 0xd503201f;

constexpr uint32_t field(Instruction code, unsigned first, unsigned count) {
  return code >> first & ((1U << count) - 1);
}

constexpr int64_t signed_field(Instruction code, unsigned first, unsigned count) {
  return static_cast<int32_t>(code << (32 - first - count)) >> (32 - count);
}

constexpr Instruction with_field(Instruction code, unsigned first, unsigned count, uint64_t value) {
  const uint32_t mask = ((1U << count) - 1) << first;
  return (code & ~mask) | (static_cast<uint32_t>(value << first) & mask);
}

// The register that most instructions write, and that a store reads.
constexpr unsigned first_register(Instruction code) { return field(code, 0, 5); }
// The first source, the base of an address, or the target of an indirect branch.
constexpr unsigned second_register(Instruction code) { return field(code, 5, 5); }

// ---- Branches. The indirect ones include their forms that check a signature. ----

constexpr bool is_b(Instruction code) { return (code & 0xfc000000) == 0x14000000; }
constexpr bool is_bl(Instruction code) { return (code & 0xfc000000) == 0x94000000; }
constexpr bool is_br(Instruction code) { return (code & 0xfefff000) == 0xd61f0000; }
constexpr bool is_blr(Instruction code) { return (code & 0xfefff000) == 0xd63f0000; }
constexpr bool is_ret(Instruction code) { return (code & 0xfffff000) == 0xd65f0000; }
constexpr bool is_call(Instruction code) { return is_bl(code) || is_blr(code); }
// tbz and tbnz.
constexpr bool is_bit_test(Instruction code) { return (code & 0x7e000000) == 0x36000000; }
// b.cond, cbz, cbnz, and those two.
constexpr bool is_conditional_branch(Instruction code) {
  return (code & 0xff000000) == 0x54000000 || (code & 0x7e000000) == 0x34000000 || is_bit_test(code);
}

// Where a direct branch at `address` leads, or nothing for any other instruction.
constexpr std::optional<uint64_t> branch_target(Instruction code, uint64_t address) {
  if (is_b(code) || is_bl(code)) return address + signed_field(code, 0, 26) * kSize;
  if (!is_conditional_branch(code)) return std::nullopt;
  return address + signed_field(code, 5, is_bit_test(code) ? 14 : 19) * kSize;
}

// How far `b` and `bl` reach in each direction.
constexpr uint64_t kReach = 128 << 20;
constexpr bool is_in_reach(uint64_t from, uint64_t to) { return to - from + kReach < 2 * kReach; }

// The same direct branch, but over `distance` bytes.
constexpr Instruction with_distance(Instruction branch, uint64_t distance) {
  if (is_conditional_branch(branch))
    return with_field(branch, 5, is_bit_test(branch) ? 14 : 19, distance / kSize);
  return with_field(branch, 0, 26, distance / kSize);
}

constexpr Instruction b(uint64_t distance) { return with_distance(0x14000000, distance); }
constexpr Instruction br(unsigned target) { return 0xd61f0000 | target << 5; }
constexpr Instruction blr(unsigned target) { return 0xd63f0000 | target << 5; }
constexpr Instruction ret(unsigned target) { return 0xd65f0000 | target << 5; }

// ---- Addresses and loads ----

constexpr bool is_adr(Instruction code) { return (code & 0x9f000000) == 0x10000000; }
constexpr bool is_adrp(Instruction code) { return (code & 0x9f000000) == 0x90000000; }
// A load or a prefetch whose address is relative to its own.
constexpr bool is_literal_load(Instruction code) { return (code & 0x3b000000) == 0x18000000; }

// The address that one of those three computes at `address`, or nothing for any other instruction.
constexpr std::optional<uint64_t> data_address(Instruction code, uint64_t address) {
  constexpr uint64_t kAdrpUnit = 1 << 12;  // Whatever the size of a page is.
  const uint64_t distance = signed_field(code, 5, 19) * kSize;
  if (is_literal_load(code)) return address + distance;
  if (is_adr(code)) return address + distance + field(code, 29, 2);
  if (is_adrp(code)) return (address / kAdrpUnit + distance + field(code, 29, 2)) * kAdrpUnit;
  return std::nullopt;
}

// ldr xTARGET, [pc + distance]
constexpr Instruction ldr_literal(unsigned target, uint64_t distance) {
  return with_field(0x58000000 | target, 5, 19, distance / kSize);
}

// mov xTARGET, xSOURCE
constexpr Instruction mov(unsigned target, unsigned source) { return 0xaa0003e0 | source << 16 | target; }

// Whether it is a load of all 64 bits of this register, alone or in a pair.
constexpr bool loads(Instruction code, unsigned number) {
  const bool is_pair = (code & 0xfe400000) == 0xa8400000;
  return ((is_pair || (code & 0xfec00000) == 0xf8400000) && first_register(code) == number) ||
         (is_pair && field(code, 10, 5) == number);
}

// The same for a store, which differs from its load in one bit.
constexpr bool stores(Instruction code, unsigned number) { return loads(code ^ 1U << 22, number); }

// Whether such a load or store first moves its base register, as a push does.
constexpr bool is_pre_indexed(Instruction code) {
  return (code & 0xff800000) == 0xa9800000 || (code & 0xffa00c00) == 0xf8000c00;
}

}  // namespace jitscope::a64
