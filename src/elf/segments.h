#pragma once

#include <array>

#include "elf/byte_cursor.h"

namespace jitscope::elf {

// The parts of a loaded object that can be read directly. Its tables may point anywhere, since a program that
// throws no exception runs well with damaged ones.
class SIGNAL_SAFE Segments {
 public:
  void add(uint64_t start, uint64_t size) {
    if (count_ > 0 && ranges_[count_ - 1].start + ranges_[count_ - 1].size == start) {
      ranges_[count_ - 1].size += size;
    } else if (count_ < ranges_.size()) {
      ranges_[count_++] = {start, size};
    }
  }

  // From `address` to the end of its segment. It has failed if there is none.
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
