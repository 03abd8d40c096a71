#pragma once

#include <cstdint>

#include "base/varint.h"

namespace jitscope::v8 {

// Reads one of V8's byte tables, forwards or backwards. Past the end it yields zeros.
template <class Iterator>
class TableReader {
 public:
  // NOLINTNEXTLINE(modernize-pass-by-value): an iterator has nothing to move.
  TableReader(const Iterator& next, const Iterator& end) : next_(next), end_(end) {}

  bool done() const { return next_ == end_; }
  uint8_t byte() { return done() ? 0 : *next_++; }

  uint64_t varint() {
    return read_varint([this] { return byte(); }).value_or(0);
  }

  int32_t int32() {
    uint32_t value = 0;
    for (unsigned shift = 0; shift < 32; shift += 8) value |= static_cast<uint32_t>(byte()) << shift;
    return static_cast<int32_t>(value);
  }

 private:
  Iterator next_;
  Iterator end_;
};

}  // namespace jitscope::v8
