#pragma once

// Parses a run of comma-separated integers, such as ",12,3\n,456,", with vector instructions. It finds the
// commas of 64 bytes at once, so no branch depends on the length of a number.

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace jitscope::interop {

class IntegerRun {
 public:
  static constexpr size_t kMaxDigits = 18;

  // It stops before any other spelling and the end of the text, and may stop earlier.
  void scan(std::string_view text);

  size_t size() const { return size_; }
  const uint64_t* values() const { return values_.data(); }

  // The place of the comma before that value, or at size() after the last.
  size_t comma_before(size_t index) const { return commas_[index]; }

 private:
  static constexpr size_t kCapacity = 1024;

  size_t find_commas(std::string_view text);

  std::array<uint32_t, kCapacity> commas_{};
  std::array<uint64_t, kCapacity> values_{};
  size_t size_ = 0;
};

}  // namespace jitscope::interop
