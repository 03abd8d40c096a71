#pragma once

// HotSpot's encoding of integers in line tables and debug information. It is Pack200's UNSIGNED5.

#include "jvm/engine/layout.h"
#include "jvm/engine/reader.h"

namespace jitscope::jvm {

class CompressedStream {
 public:
  CompressedStream(const Reader& reader, uint64_t address) : reader_(reader), next_(address) {}

  uint8_t byte() { return reader_.at<uint8_t>(next_++); }

  uint32_t integer() {
    constexpr uint32_t kFirstHighByte = 192;  // A byte from here on is followed by another.
    constexpr unsigned kBitsPerByte = 6;
    constexpr unsigned kMaxBytes = 5;
    const uint32_t bias = layout.major >= 20 ? 1 : 0;  // These versions write no zero byte.
    uint32_t sum = 0;
    for (unsigned i = 0; i < kMaxBytes; ++i) {
      const uint32_t digit = byte();
      sum += (digit - bias) << (kBitsPerByte * i);
      if (digit < kFirstHighByte) break;
    }
    return sum;
  }

  // In two's complement.
  uint32_t signed_integer() {
    const uint32_t value = integer();
    return value >> 1 ^ (0 - (value & 1));
  }

 private:
  Reader reader_;
  uint64_t next_;
};

}  // namespace jitscope::jvm
