#pragma once

// What common/patch.h needs to know about calls on x86-64, under the System V ABI.

#include <array>
#include <cstddef>
#include <cstdint>

namespace jitscope::runtimes {

// The size of a jump that reaches any address.
constexpr size_t kPatchSize = 12;

// The integer arguments of a call, as the stub in patch.cpp leaves them on the stack.
struct CallArguments {
  // For a function that returns an object in memory, whose address takes the first register.
  uint64_t after_result(size_t index) const { return registers[index + 1]; }

  // The words of the first struct that is passed by value and has more than two words. `index` counts
  // the arguments before it.
  const std::array<uint64_t, 4>& large_struct(size_t /*index*/) const { return stack; }

  std::array<uint64_t, 6> registers;
  uint64_t scratch;
  uint64_t return_address;
  std::array<uint64_t, 4> stack;  // Valid only as far as the function has arguments there.
};

}  // namespace jitscope::runtimes
