#pragma once

// A hash table that numbers addresses from 1, in the order in which they are first seen.

#include <cstdint>
#include <utility>
#include <vector>

#include "format/records.h"

namespace jitscope::format {

// The recorder looks up each new frame of each sample, usually with cold caches. Open addressing costs one
// cache miss there, where std::unordered_map costs several.
class AddressTable {
 public:
  struct Entry {
    uint32_t number;
    bool is_new;
  };

  Entry intern(Address address) {
    if (2 * (count_ + 1) > slots_.size()) grow();
    Slot& slot = slots_[index_of(address)];
    if (slot.number != 0) return {slot.number, false};
    slot = {address, static_cast<uint32_t>(++count_)};
    return {slot.number, true};
  }

  // Returns 0 if it has no number.
  uint32_t find(Address address) const { return count_ > 0 ? slots_[index_of(address)].number : 0; }

  size_t size() const { return count_; }

  void clear() {
    if (std::exchange(count_, 0) > 0) slots_.assign(slots_.size(), {});
  }

 private:
  struct Slot {
    Address address = 0;
    uint32_t number = 0;
  };

  size_t index_of(Address address) const {
    constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    for (size_t index = address * kGoldenRatio >> 32;; ++index) {
      index &= slots_.size() - 1;
      if (slots_[index].number == 0 || slots_[index].address == address) return index;
    }
  }

  void grow() {
    for (const Slot& slot :
         std::exchange(slots_, std::vector<Slot>(slots_.empty() ? 256 : 2 * slots_.size()))) {
      if (slot.number != 0) slots_[index_of(slot.address)] = slot;
    }
  }

  std::vector<Slot> slots_;
  size_t count_ = 0;
};

}  // namespace jitscope::format
