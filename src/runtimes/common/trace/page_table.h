#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "arch/machine.h"
#include "common/trace/mapped_vector.h"

namespace jitscope::runtimes {

inline uint64_t page_start(uint64_t address) { return address & ~(page_size() - 1); }

// Zeros, one for each word of a page.
template <class T>
auto per_word() {
  if constexpr (kMinPageSize == kMaxPageSize) {
    return std::array<T, kMinPageSize / kWord>{};
  } else {
    return std::vector<T>(page_size() / kWord);
  }
}

template <class T>
using PerWord = decltype(per_word<T>());

// A sparse array with an entry for each page of the address space, zero at first. It does not call malloc,
// and is never freed.
template <class Entry>
class PageTable {
 public:
  // `address` may be any number.
  Entry get(uint64_t address) const {
    const Entry* part = address >> kAddressBits == 0 ? parts_[address >> kPartBits] : nullptr;
    return part != nullptr ? part[index_in_part(address)] : Entry();
  }

  Entry& operator[](uint64_t address) {
    Entry*& part = parts_[address >> kPartBits];
    if (part == nullptr) part = MappingAllocator<Entry>().allocate(kPartBytes / page_size());
    return part[index_in_part(address)];
  }

 private:
  static constexpr unsigned kPartBits = 32;
  static constexpr uint64_t kPartBytes = uint64_t{1} << kPartBits;

  static size_t index_in_part(uint64_t address) { return address % kPartBytes / page_size(); }

  std::array<Entry*, size_t{1} << (kAddressBits - kPartBits)> parts_{};
};

}  // namespace jitscope::runtimes
