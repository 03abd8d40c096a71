#include "v8/engine/machine_code.h"

#include "arch/a64_operands.h"

namespace jitscope::v8 {

std::vector<ForwardJump> find_jumps_behind(std::span<const uint8_t> code, uint64_t limit) {
  std::vector<ForwardJump> jumps;
  for (uint64_t at = 0; at < code.size(); at += a64::kSize) {
    const auto target = a64::branch_target(a64::read(code, at), at);
    if (target && *target >= code.size() && *target <= limit) jumps.push_back({at + a64::kSize, *target});
  }
  return jumps;
}

uint64_t size_of_exit_jump() { return a64::kSize; }

uint64_t end_of_first_call(std::span<const uint8_t> function, const void* callee) {
  for (uint64_t at = 0; at < function.size(); at += a64::kSize) {
    const a64::Instruction code = a64::read(function, at);
    const auto address = reinterpret_cast<uint64_t>(&function[at]);
    if (a64::is_bl(code) && a64::branch_target(code, address) == reinterpret_cast<uint64_t>(callee))
      return address + a64::kSize;
  }
  return 0;
}

bool loads_field(std::span<const uint8_t> function, uint32_t offset) {
  for (uint64_t at = 0; at < function.size(); at += a64::kSize) {
    if (a64::load_offset(a64::read(function, at)) == offset) return true;
    if (a64::store_offset(a64::read(function, at)) == offset) break;
  }
  return false;
}

// ldr REGISTER, [x0, #OFFSET], and then the comparison.
int32_t offset_of_tested_field(const void* method) { return offset_of_first_field(method); }

// The offset is too large for one `add`. GCC and Clang load it into a register, or add it in two parts.
int32_t offset_of_forwarded_member(const void* method) {
  constexpr a64::Instruction kAddToThis = 0x8b000000;  // add x0, x0, REGISTER
  uint64_t constant = 0;
  uint64_t offset = 0;
  for (const a64::Instruction* code = a64::start_of(method);; ++code) {
    if (const auto moved = a64::moved_constant(*code, constant)) {
      constant = *moved;
    } else if (a64::with_field(*code, 16, 5, 0) == kAddToThis) {
      offset += constant;
    } else if (const auto added = a64::added_constant(*code); added && a64::field(*code, 0, 10) == 0) {
      offset += *added;
    } else {
      return a64::is_b(*code) ? static_cast<int32_t>(offset) : 0;
    }
  }
}

// ldr REGISTER, [x0, #OFFSET]
int32_t offset_of_first_field(const void* function) {
  const a64::Instruction code = *a64::start_of(function);
  return a64::second_register(code) == 0 ? static_cast<int32_t>(a64::load_offset(code).value_or(0)) : 0;
}

}  // namespace jitscope::v8
