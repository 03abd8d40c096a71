#include "mono/machine_code.h"

#include "arch/a64_operands.h"

namespace jitscope::mono {

// It loads its argument into x17 and the target into x16, and jumps there.
const uint8_t* shared_trampoline_of(std::span<const uint8_t> specific) {
  uint64_t target = 0;
  for (uint64_t at = 0;; at += a64::kSize) {
    const a64::Instruction code = a64::read(specific, at);
    const auto constant = a64::moved_constant(code, target);
    if (!constant) return code == a64::br(a64::kIp0) ? reinterpret_cast<const uint8_t*>(target) : nullptr;
    if (a64::first_register(code) == a64::kIp0) target = *constant;
  }
}

// adrp, add and ldr of x16, and a jump there.
bool starts_link_entry(std::span<const uint8_t> code) {
  return a64::is_adrp(a64::read(code, 0)) && a64::read(code, 3 * a64::kSize) == a64::br(a64::kIp0);
}

uint64_t take_direct_call(std::span<const uint8_t>& code) {
  while (code.size() >= a64::kSize) {
    const a64::Instruction call = a64::read(code, 0);
    const auto address = reinterpret_cast<uint64_t>(code.data());
    code = code.subspan(a64::kSize);
    if (a64::is_bl(call)) return a64::branch_target(call, address).value_or(0);
  }
  return 0;
}

// adrp REGISTER, and within a few instructions ldr wN, [REGISTER, #offset].
void* first_variable_read_by(const void* function) {
  constexpr size_t kReach = 4;
  const a64::Instruction* start = a64::start_of(function);
  if (!a64::is_adrp(*start)) return nullptr;
  const uint64_t page = a64::data_address(*start, reinterpret_cast<uint64_t>(start)).value_or(0);
  for (const a64::Instruction code : std::span(start + 1, kReach)) {
    const auto offset = a64::load_offset(code, sizeof(uint32_t));
    if (offset && a64::second_register(code) == a64::first_register(*start))
      return reinterpret_cast<void*>(page + *offset);
    if (a64::first_register(code) == a64::first_register(*start)) break;
  }
  return nullptr;
}

}  // namespace jitscope::mono
