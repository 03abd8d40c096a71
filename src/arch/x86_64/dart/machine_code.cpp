#include "dart/engine/machine_code.h"

#include <algorithm>
#include <string>
#include <string_view>

#include "arch/common/direct_calls.h"
#include "arch/dart/code_pattern.h"

namespace jitscope::dart {

bool saves_all_registers(VmSymbols::Code function) {
  // push rbp; mov rbp, rsp; push r15, r14, r13, r12 and rbx
  return bytes_of(function).starts_with("\x55\x48\x89\xe5\x41\x57\x41\x56\x41\x55\x41\x54\x53");
}

bool checks_class_of_field(VmSymbols::Code function, uint8_t offset, uint8_t class_id) {
  // mov rdi, [rax + OFFSET]
  const std::string load = {'\x48', '\x8b', '\x78', static_cast<char>(offset)};
  // shr eax, 12; cmp eax, CLASS
  const std::string compare = {'\xc1', '\xe8', '\x0c', '\x83', '\xf8', static_cast<char>(class_id)};
  const std::string_view bytes = bytes_of(function);
  return bytes.find(load) != bytes.npos && bytes.find(compare) != bytes.npos;
}

bool loads_int32_field(VmSymbols::Code function, uint8_t offset) {
  // mov or movsxd REGISTER, [REGISTER + OFFSET]
  return std::ranges::any_of(CodePattern("?? ?? ##").find_all(function), [&](const CodePattern::Match& load) {
    return is_load(load.start, 1) && load.operand == offset;
  });
}

bool loads_from_suspended_state(VmSymbols::Code stub, uint8_t offset) {
  // mov rbx, [rbp + 40], and later mov rcx, [rbx + OFFSET].
  const std::string load = {'\x48', '\x8b', '\x4b', static_cast<char>(offset)};
  return bytes_of(stub).find(load, bytes_of(stub).find("\x48\x8b\x5d\x28")) != std::string_view::npos;
}

bool has_operand(VmSymbols::Code function, uint32_t value) {
  return bytes_of(function).find({reinterpret_cast<const char*>(&value), sizeof value}) !=
         std::string_view::npos;
}

bool calls_through_field(VmSymbols::Code function, uint8_t offset) {
  const std::string call = {'\xff', '\x53', static_cast<char>(offset)};  // call [rbx + OFFSET]
  return bytes_of(function).find(call) != std::string_view::npos;
}

int32_t first_thread_variable_read_by(VmSymbols::Code function) {
  // mov REGISTER, fs:[DISTANCE]
  const auto loads = CodePattern("64 48 8b ?? 25 ## ## ## ##").find_all(function);
  return loads.empty() ? 0 : static_cast<int32_t>(loads[0].operand);
}

size_t backward_jump_at_end(VmSymbols::Code code) {
  const size_t size = code.size();
  if (size >= 5 && code[size - 5] == 0xe9 && code[size - 1] == 0xff)
    return reinterpret_cast<uint64_t>(code.data() + size) - runtimes::target_of(&code[size - 5], 5);
  return size >= 2 && code[size - 2] == 0xeb && code[size - 1] >= 0x80 ? 0x100 - code[size - 1] : 0;
}

const uint8_t* called_by(VmSymbols::Code caller, const std::vector<VmSymbols::Code>& callees) {
  for (size_t i = 0; i + runtimes::kCallSize <= caller.size(); ++i) {
    if (caller[i] != runtimes::kCallOpcode) continue;
    const uint64_t target = runtimes::target_of(&caller[i], runtimes::kCallSize);
    for (const VmSymbols::Code& callee : callees) {
      if (target == reinterpret_cast<uint64_t>(callee.data())) return callee.data();
    }
  }
  return nullptr;
}

}  // namespace jitscope::dart
