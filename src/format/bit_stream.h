#pragma once

// Writes and reads integers that take a fraction of a byte, for sample blocks. Bits fill each byte from the
// lowest. docs/format.md specifies the codes.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>

namespace jitscope::format {

// How many bits BitWriter::number takes.
constexpr unsigned number_size(uint64_t value, unsigned scale) {
  return scale + std::max(2 * static_cast<unsigned>(std::bit_width(value >> scale)), 1U);
}

// The code for a distance between two addresses. About fifteen bit widths are equally likely, so the width
// takes a fixed four bits.
struct DistanceCode {
  static constexpr unsigned kWidthSize = 4;
  static constexpr unsigned kScale = 7;
  static constexpr unsigned kLarge = (1U << kWidthSize) - 1;  // A number follows this width.
  static constexpr unsigned kLargeScale = 24;

  static constexpr unsigned width_of(uint64_t value) {
    return std::min(static_cast<unsigned>(std::bit_width(value >> kScale)), kLarge);
  }
  static constexpr unsigned rest_size(unsigned width) { return kScale + std::max(width, 1U) - 1; }
  static constexpr unsigned size(uint64_t value) {
    return kWidthSize +
           (width_of(value) == kLarge ? number_size(value, kLargeScale) : rest_size(width_of(value)));
  }
};

class BitWriter {
 public:
  // The lowest `count` bits of `value`.
  void bits(uint64_t value, unsigned count) {
    while (count > 0) {
      if (free_ == 0) {
        bytes_.push_back(0);
        free_ = 8;
      }
      const unsigned part = std::min(count, free_);
      bytes_.back() = static_cast<char>(bytes_.back() | (value & ((1U << part) - 1)) << (8 - free_));
      value >>= part;
      count -= part;
      free_ -= part;
    }
  }

  bool flag(bool value) {
    bits(value ? 1 : 0, 1);
    return value;
  }

  // Writes any value. Those below 2^scale take the fewest bits. `scale` is at most 63.
  void number(uint64_t value, unsigned scale) {
    const auto width = static_cast<unsigned>(std::bit_width(value >> scale));
    bits(0, width);
    flag(true);
    bits(value, scale + std::max(width, 1U) - 1);
  }

  void distance(uint64_t value) {
    const unsigned width = DistanceCode::width_of(value);
    bits(width, DistanceCode::kWidthSize);
    if (width == DistanceCode::kLarge) return number(value, DistanceCode::kLargeScale);
    bits(value, DistanceCode::rest_size(width));
  }

  // Writes a value below `count`, where all are about equally likely.
  void choice(uint32_t value, uint32_t count) {
    const auto width = static_cast<unsigned>(std::bit_width(count / 2));
    bits(value, width);
    if ((value % (1U << width)) + (1U << width) < count) flag(value >> width != 0);
  }

  size_t size() const { return bytes_.size(); }

  std::string take() {
    free_ = 0;
    return std::exchange(bytes_, {});
  }

 private:
  std::string bytes_;
  unsigned free_ = 0;
};

// Reads untrusted bits. Past their end it yields zeros, and ok() is false.
class BitReader {
 public:
  BitReader() = default;
  explicit BitReader(std::string_view bytes) : bytes_(bytes) {}

  bool ok() const { return position_ <= 8 * bytes_.size(); }

  uint64_t bits(unsigned count) {
    if (count > kPeekSize) {
      const uint64_t low = few_bits(kPeekSize);
      return low | few_bits(count - kPeekSize) << kPeekSize;
    }
    return few_bits(count);
  }

  bool flag() { return few_bits(1) != 0; }

  uint64_t number(unsigned scale) {
    unsigned width = std::min<unsigned>(std::countr_zero(peek()), kPeekSize);
    position_ += width;
    while (!flag() && width <= 64) ++width;
    if (width + scale > 64) {
      position_ = 8 * bytes_.size() + 1;
      return 0;
    }
    const unsigned size = scale + std::max(width, 1U) - 1;
    return bits(size) | uint64_t{width > 0} << size;
  }

  uint64_t distance() {
    const auto width = static_cast<unsigned>(few_bits(DistanceCode::kWidthSize));
    if (width == DistanceCode::kLarge) return number(DistanceCode::kLargeScale);
    const unsigned size = DistanceCode::rest_size(width);
    return few_bits(size) | uint64_t{width > 0} << size;
  }

  // The result is always below `count`, which must not be 0.
  uint32_t choice(uint32_t count) {
    const auto width = static_cast<unsigned>(std::bit_width(count / 2));
    const auto low = static_cast<uint32_t>(few_bits(width));
    return low + (static_cast<uint32_t>(few_bits(low + (1U << width) < count ? 1 : 0)) << width);
  }

 private:
  static constexpr unsigned kPeekSize = 56;

  uint64_t peek() const {
    const size_t byte = position_ / 8;
    uint64_t word = 0;
    if (byte + sizeof word <= bytes_.size()) {
      std::memcpy(&word, bytes_.data() + byte, sizeof word);
    } else if (byte < bytes_.size()) {
      std::memcpy(&word, bytes_.data() + byte, bytes_.size() - byte);
    }
    return word >> position_ % 8;
  }

  uint64_t few_bits(unsigned count) {
    const uint64_t value = peek() & ((uint64_t{1} << count) - 1);
    position_ += count;
    return value;
  }

  std::string_view bytes_;
  size_t position_ = 0;
};

}  // namespace jitscope::format
