#pragma once

#include <array>

#include "elf/byte_cursor.h"

namespace jitscope::elf {

// The address ranges of a loaded object that are safe to read directly. Every pointer in an unwind table is
// checked against them, because a program that throws no exception can run with damaged tables.
class SIGNAL_SAFE Segments {
 public:
  void add(uint64_t start, uint64_t size) {
    if (count_ > 0 && ranges_[count_ - 1].start + ranges_[count_ - 1].size == start) {
      ranges_[count_ - 1].size += size;
    } else if (count_ < ranges_.size()) {
      ranges_[count_++] = {start, size};
    }
  }

  // Returns a cursor from `address` to the end of its segment. If no segment contains the address, the
  // cursor's ok() is false.
  ByteCursor from(uint64_t address) const {
    for (size_t i = 0; i < count_; ++i) {
      const auto [start, size] = ranges_[i];
      if (address - start < size)
        return {reinterpret_cast<const uint8_t*>(address), reinterpret_cast<const uint8_t*>(start + size)};
    }
    ByteCursor none(nullptr, nullptr);
    none.fail();
    return none;
  }

 private:
  struct Range {
    uint64_t start;
    uint64_t size;
  };

  std::array<Range, 12> ranges_{};
  size_t count_ = 0;
};

}  // namespace jitscope::elf
