#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace jitscope::dart {

// Replaces the start of a function by a jump. No thread may be running it meanwhile.
class Patch {
 public:
  static constexpr size_t kSize = 12;

  // Fails if the function is not aligned, since the next one could then start within the patch.
  template <class Function>
  bool apply(Function* function, Function* replacement) {
    return apply(reinterpret_cast<uint8_t*>(function), reinterpret_cast<uint64_t>(replacement));
  }

  void remove();

 private:
  using Bytes = std::array<uint8_t, kSize>;

  bool apply(uint8_t* function, uint64_t replacement);
  bool write(const Bytes& bytes);

  uint8_t* function_ = nullptr;
  Bytes original_{};
};

}  // namespace jitscope::dart
