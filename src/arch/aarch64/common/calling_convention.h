#pragma once

// What common/patch.h needs to know about calls on arm64, under the AAPCS64.

#include <array>
#include <cstddef>
#include <cstdint>

namespace jitscope::runtimes {

// The size of a direct branch.
constexpr size_t kPatchSize = 4;

// The integer arguments of a call, as the stub in patch.cpp leaves them on the stack.
struct CallArguments {
  // For a function that returns an object in memory. Its address has a register of its own.
  uint64_t after_result(size_t index) const { return registers[index]; }

  // The words of the first struct that is passed by value and has more than two words. `index` counts the
  // arguments before it. Valid only as far as the struct goes.
  const std::array<uint64_t, 4>& large_struct(size_t index) const {
    return *reinterpret_cast<const std::array<uint64_t, 4>*>(registers[index]);
  }

  std::array<uint64_t, 8> registers;
  uint64_t result_address;
  uint64_t scratch;
  uint64_t frame_pointer;
  uint64_t return_address;
  std::array<uint64_t, 4> stack;  // Valid only as far as the function has arguments there.
};

}  // namespace jitscope::runtimes
