#include "common/decoder.h"

namespace jitscope::runtimes {

std::optional<size_t> movable_size(std::span<const uint8_t> code, size_t least) {
  size_t size = 0;
  while (size < least) {
    const std::optional<Instruction> next = decode(code.subspan(size));
    if (!next || next->is_relative || next->may_branch) return std::nullopt;
    size += next->size;
  }
  return size;
}

}  // namespace jitscope::runtimes
