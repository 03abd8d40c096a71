#include "mono/machine_code.h"

#include <cstring>
#include <string_view>

#include "arch/common/direct_calls.h"

namespace jitscope::mono {

using runtimes::kCallOpcode;
using runtimes::kCallSize;

const uint8_t* shared_trampoline_of(std::span<const uint8_t> specific) {
  uint64_t target = 0;
  if (specific.size() >= kCallSize && specific[0] == kCallOpcode) {
    target = runtimes::target_of(specific.data(), kCallSize);
  } else if (specific.size() > 1 + sizeof target && specific[0] == 0x49 && specific[1] == 0xbb) {  // mov r11
    std::memcpy(&target, &specific[2], sizeof target);
  }
  return reinterpret_cast<const uint8_t*>(target);
}

bool starts_link_entry(std::span<const uint8_t> code) {
  return code.size() >= 2 && code[0] == 0xff && code[1] == 0x25;  // jmp [rip + distance]
}

uint64_t take_direct_call(std::span<const uint8_t>& code) {
  if (code.size() < kCallSize) return 0;
  const auto* call =
      static_cast<const uint8_t*>(std::memchr(code.data(), kCallOpcode, code.size() - kCallSize + 1));
  if (call == nullptr) return 0;
  code = code.subspan(call + 1 - code.data());
  return runtimes::target_of(call, kCallSize);
}

// mov r32, [rip + distance], perhaps after endbr64.
void* first_variable_read_by(const void* function) {
  constexpr std::string_view kLandingPad = "\xf3\x0f\x1e\xfa";
  constexpr size_t kSize = 6;
  const auto* code = static_cast<const uint8_t*>(function);
  if (std::memcmp(code, kLandingPad.data(), kLandingPad.size()) == 0) code += kLandingPad.size();
  if (code[0] != 0x8b || (code[1] & 0xc7) != 0x05) return nullptr;
  return reinterpret_cast<void*>(runtimes::target_of(code, kSize));
}

}  // namespace jitscope::mono
