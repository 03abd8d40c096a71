#pragma once

// LEB128 integers: seven bits in each byte, lowest first, with the top bit set in every byte but the last.
// These functions do not allocate, so a signal handler may call them.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>

namespace jitscope {

constexpr size_t kMaxVarintSize = 10;

// `next` returns the next byte, or nothing at the end of the input. The result is nothing if the input ends
// first, or if the integer has more than kMaxVarintSize bytes. A signed `Integer` reads signed LEB128.
template <class Integer = uint64_t, class NextByte>
constexpr std::optional<Integer> read_varint(NextByte next) {
  uint64_t value = 0;
  for (unsigned shift = 0; shift < 64; shift += 7) {
    const std::optional<uint8_t> byte = next();
    if (!byte) break;
    value |= static_cast<uint64_t>(*byte & 0x7f) << shift;
    if (*byte >= 0x80) continue;
    if (std::is_signed_v<Integer> && (*byte & 0x40) != 0 && shift + 7 < 64)
      value |= ~uint64_t{0} << (shift + 7);
    return static_cast<Integer>(value);
  }
  return std::nullopt;
}

// `out` is anything with std::string's push_back.
template <class Sink>
constexpr void write_varint(Sink& out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) out.push_back(static_cast<char>(value | 0x80));
  out.push_back(static_cast<char>(value));
}

// Zigzag coding gives small numbers to small differences of either sign: 0, -1, 1, -2 become 0, 1, 2, 3.
constexpr uint64_t zigzag(uint64_t difference) { return difference << 1 ^ (0 - (difference >> 63)); }
constexpr uint64_t unzigzag(uint64_t value) { return value >> 1 ^ (0 - (value & 1)); }

}  // namespace jitscope
