#pragma once

// The encoding of direct calls and jumps, for code that searches machine code without a decoder.

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace jitscope::runtimes {

constexpr uint8_t kCallOpcode = 0xe8;
constexpr size_t kCallSize = 5;

// The target of an instruction of this size that ends in a 32-bit displacement.
inline uint64_t target_of(const uint8_t* instruction, size_t size) {
  int32_t distance = 0;
  std::memcpy(&distance, instruction + size - sizeof distance, sizeof distance);
  return reinterpret_cast<uint64_t>(instruction) + size + distance;
}

}  // namespace jitscope::runtimes
