#include "common/decoder.h"

#include <cstring>

#include "arch/a64.h"

namespace jitscope::runtimes {

const char* why_no_decoder() { return nullptr; }

std::optional<Instruction> decode(std::span<const uint8_t> code) {
  if (code.size() < a64::kSize) return std::nullopt;
  a64::Instruction word = 0;
  std::memcpy(&word, code.data(), sizeof word);
  const auto address = reinterpret_cast<uint64_t>(code.data());
  const std::optional<uint64_t> target = a64::branch_target(word, address);
  return Instruction{.size = a64::kSize,
                     .is_relative = target || a64::data_address(word, address),
                     .target = reinterpret_cast<const uint8_t*>(target.value_or(0)),
                     .may_branch = target || a64::is_br(word) || a64::is_blr(word) || a64::is_ret(word)};
}

}  // namespace jitscope::runtimes
