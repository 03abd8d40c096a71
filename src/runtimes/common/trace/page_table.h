#pragma once

#include <array>
#include <cstdint>

#include "arch/machine.h"
#include "common/trace/mapped_vector.h"

namespace jitscope::runtimes {

constexpr uint64_t page_start(uint64_t address) { return address & ~(kPageSize - 1); }

// A sparse array with an entry for each page of the address space, zero at first. It does not call malloc,
// and is never freed.
template <class Entry>
class PageTable {
 public:
  // `address` may be any number.
  Entry get(uint64_t address) const {
    const Entry* part = address >> kAddressBits == 0 ? parts_[address >> kPartBits] : nullptr;
    return part != nullptr ? part[address / kPageSize % kPartSize] : Entry();
  }

  Entry& operator[](uint64_t address) {
    Entry*& part = parts_[address >> kPartBits];
    if (part == nullptr) part = MappingAllocator<Entry>().allocate(kPartSize);
    return part[address / kPageSize % kPartSize];
  }

 private:
  static constexpr unsigned kPartBits = 32;
  static constexpr uint64_t kPartSize = (uint64_t{1} << kPartBits) / kPageSize;

  std::array<Entry*, size_t{1} << (kAddressBits - kPartBits)> parts_{};
};

}  // namespace jitscope::runtimes
