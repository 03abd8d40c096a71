#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace jitscope::runtimes {

// Replaces the start of a function by a jump. No thread may be running it meanwhile.
class Patch {
 public:
  static constexpr size_t kSize = 12;

  // It makes a frame and saves all five other registers that calls keep.
  static constexpr std::string_view kFullPrologue = "\x55\x48\x89\xe5\x41\x57\x41\x56\x41\x55\x41\x54\x53";

  // Fails if the function is not aligned, since the next one could then start within the patch.
  template <class Function>
  bool apply(Function* function, Function* replacement) {
    return apply(reinterpret_cast<uint8_t*>(function), reinterpret_cast<uint64_t>(replacement));
  }

  // For good, and sets `original` to something that does what the function did. Any start but kFullPrologue
  // or a jump needs the decoder, and nothing may jump back into it.
  template <class Function>
  static bool wrap(Function* function, Function* replacement, Function*& original) {
    original = reinterpret_cast<Function*>(copy_start(reinterpret_cast<const uint8_t*>(function)));
    return original != nullptr && Patch().apply(function, replacement);
  }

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
