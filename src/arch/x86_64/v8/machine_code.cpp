#include "v8/engine/machine_code.h"

#include <cstring>
#include <string_view>

#include "arch/common/direct_calls.h"

namespace jitscope::v8 {
namespace {

// The operand that follows `opcode` in the first instruction after whatever prologue the build gives a
// method.
int32_t first_operand(const void* method, std::string_view opcode) {
  constexpr size_t kLongestPrologue = 8;
  const auto* code = static_cast<const char*>(method);
  const size_t at = std::string_view(code, kLongestPrologue + opcode.size()).find(opcode);
  int32_t operand = 0;
  if (at != std::string_view::npos) std::memcpy(&operand, code + at + opcode.size(), sizeof operand);
  return operand;
}

}  // namespace

std::vector<ForwardJump> find_jumps_behind(std::span<const uint8_t> code, uint64_t limit) {
  std::vector<ForwardJump> jumps;
  for (uint64_t end = 6; end <= code.size(); ++end) {
    const bool is_jump = code[end - 5] == 0xe9 || (code[end - 6] == 0x0f && code[end - 5] >> 4 == 8);
    if (!is_jump) continue;
    uint32_t distance = 0;
    std::memcpy(&distance, &code[end - sizeof distance], sizeof distance);
    const uint64_t target = end + distance;
    if (target >= code.size() && target <= limit) jumps.push_back({end, target});
  }
  return jumps;
}

uint64_t size_of_exit_jump() { return 6; }

uint64_t end_of_first_call(std::span<const uint8_t> function, const void* callee) {
  using namespace runtimes;
  for (size_t at = 0; at + kCallSize <= function.size(); ++at) {
    if (function[at] == kCallOpcode &&
        target_of(&function[at], kCallSize) == reinterpret_cast<uint64_t>(callee))
      return reinterpret_cast<uint64_t>(&function[at]) + kCallSize;
  }
  return 0;
}

bool loads_field(std::span<const uint8_t> function, uint32_t offset) {
  const std::string_view code(reinterpret_cast<const char*>(function.data()), function.size());
  const size_t at = code.find({reinterpret_cast<const char*>(&offset), sizeof offset});
  return at != std::string_view::npos && at >= 2 && code[at - 2] == '\x8b';
}

// cmp qword ptr [rdi + OFFSET], 0
int32_t offset_of_tested_field(const void* method) { return first_operand(method, "\x48\x83\xbf"); }

// add rdi, OFFSET
int32_t offset_of_forwarded_member(const void* method) { return first_operand(method, "\x48\x81\xc7"); }

// mov rdi, [rdi + OFFSET], or mov rax, [rdi + OFFSET]
int32_t offset_of_first_field(const void* function) {
  const int32_t offset = first_operand(function, "\x48\x8b\xbf");
  return offset != 0 ? offset : first_operand(function, "\x48\x8b\x87");
}

}  // namespace jitscope::v8
