#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "format/records.h"

namespace jitscope::format {

// Numbers addresses from 1 as they are first seen. The recorder asks for each new frame of each sample, with
// cold caches, where std::unordered_map's nodes cost more than this one probe.
class AddressTable {
 public:
  struct Entry {
    uint32_t number;
    bool is_new;
  };

  Entry intern(Address address) {
    if (2 * (count_ + 1) > slots_.size()) grow();
    Slot& slot = find(address);
    if (slot.number != 0) return {slot.number, false};
    slot = {address, static_cast<uint32_t>(++count_)};
    return {slot.number, true};
  }

  size_t size() const { return count_; }

  void clear() {
    if (std::exchange(count_, 0) > 0) slots_.assign(slots_.size(), {});
  }

 private:
  struct Slot {
    Address address = 0;
    uint32_t number = 0;
  };

  Slot& find(Address address) {
    constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    for (size_t index = address * kGoldenRatio >> 32;; ++index) {
      Slot& slot = slots_[index & (slots_.size() - 1)];
      if (slot.number == 0 || slot.address == address) return slot;
    }
  }

  void grow() {
    for (const Slot& slot :
         std::exchange(slots_, std::vector<Slot>(slots_.empty() ? 256 : 2 * slots_.size()))) {
      if (slot.number != 0) find(slot.address) = slot;
    }
  }

  std::vector<Slot> slots_;
  size_t count_ = 0;
};

}  // namespace jitscope::format
