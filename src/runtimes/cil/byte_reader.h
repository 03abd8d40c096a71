#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

#include "base/varint.h"

namespace jitscope::cil {

// Reads untrusted bytes. Past the end it yields zeros and ok() is false.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes, uint64_t offset = 0) : rest_(bytes) { take(offset); }

  bool ok() const { return ok_; }
  bool done() const { return rest_.empty(); }
  std::string_view rest() const { return rest_; }

  std::string_view take(uint64_t size) {
    if (size > rest_.size()) {
      ok_ = false;
      return rest_ = {};
    }
    const std::string_view bytes = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return bytes;
  }

  // Little-endian, of up to eight bytes.
  uint64_t fixed(size_t size) {
    uint64_t value = 0;
    take(size).copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }

  uint8_t byte() { return static_cast<uint8_t>(fixed(1)); }

  // A negative number is stored as its 32 bits.
  uint32_t leb128() {
    constexpr unsigned kMaxSize = 5;
    unsigned size = 0;
    const auto value =
        read_varint<uint32_t>([&] { return ++size <= kMaxSize ? std::optional(byte()) : std::nullopt; });
    if (!value) take(UINT64_MAX);
    return value.value_or(0);
  }

 private:
  std::string_view rest_;
  bool ok_ = true;
};

}  // namespace jitscope::cil
