#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "arch/common/calling_convention.h"

namespace jitscope::runtimes {

// Replaces the start of a function by a jump. No thread may be running it meanwhile.
class Patch {
 public:
  static constexpr size_t kSize = kPatchSize;

  // Fails if the function is not aligned, since the next one could then start within the patch.
  template <class Function>
  bool apply(Function* function, Function* replacement) {
    return apply(reinterpret_cast<uint8_t*>(function), reinterpret_cast<uint64_t>(replacement));
  }

  // For good, and sets `original` to something that does what the function did. An unusual start needs the
  // decoder, and nothing may jump back into the start.
  template <class Function>
  static bool wrap(Function* function, Function* replacement, Function*& original) {
    original = reinterpret_cast<Function*>(copy_start(reinterpret_cast<const uint8_t*>(function)));
    return original != nullptr && Patch().apply(function, replacement);
  }

  using Arguments = CallArguments;
  using Listener = void (*)(const Arguments& arguments);

  // For good: `listener` runs before each call of `function`, and is not on the stack during it. The function
  // may have any signature without floating-point arguments.
  static bool listen(void* function, Listener listener);

  // The same for many functions, but only where `callers` call them or jump to them directly. It changes
  // those instructions, so the functions may be of any shape. No thread may be running the callers meanwhile.
  static bool listen_to_calls(std::span<const std::span<uint8_t>> callers,
                              std::span<const std::span<uint8_t>> functions, Listener listener);

  void remove();

 private:
  using Bytes = std::array<uint8_t, kSize>;

  static uint64_t copy_start(const uint8_t* function);
  bool apply(uint8_t* function, uint64_t replacement);
  bool write(const Bytes& bytes);

  uint8_t* function_ = nullptr;
  Bytes original_{};
};

}  // namespace jitscope::runtimes
