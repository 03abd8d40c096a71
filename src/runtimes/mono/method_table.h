#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <vector>

namespace jitscope::mono {

// A thread-safe map from a method to a number, which is 0 for an unknown method. Readers take no lock, so
// outgrown tables are never freed. Together they are smaller than the current one.
class MethodTable {
 public:
  uint32_t get(const void* method) const {
    const Slots* slots = slots_.load(std::memory_order_acquire);
    if (slots == nullptr) return 0;
    const Slot& slot = slots->all[slots->index_of(method)];
    return slot.method == method ? slot.value.load() : 0;
  }

  void set(const void* method, uint32_t value) {
    const std::lock_guard lock(mutex_);
    if (get(method) == value) return;
    Slots* slots = slots_.load();
    if (slots == nullptr || slots->used >= slots->all.size() / 2) {
      slots = new Slots{std::vector<Slot>(slots == nullptr ? 1024 : 2 * slots->all.size()), slots};
      for (size_t i = 0; slots->outgrown != nullptr && i < slots->outgrown->all.size(); ++i) {
        const Slot& slot = slots->outgrown->all[i];
        if (slot.value != 0) slots->put(slot.method, slot.value);
      }
      slots_.store(slots, std::memory_order_release);
    }
    slots->put(method, value);
  }

 private:
  struct Slot {
    std::atomic<const void*> method;
    std::atomic<uint32_t> value;
  };

  struct Slots {
    // Of the method's slot, or of the empty one that it would get.
    size_t index_of(const void* method) const {
      for (size_t i = reinterpret_cast<uint64_t>(method) * 0x9e3779b97f4a7c15 >> 32;; ++i) {
        const void* own = all[i & (all.size() - 1)].method;
        if (own == method || own == nullptr) return i & (all.size() - 1);
      }
    }

    void put(const void* method, uint32_t value) {
      Slot& slot = all[index_of(method)];
      slot.value = value;
      if (slot.method.exchange(method) == nullptr) ++used;
    }

    std::vector<Slot> all;
    const Slots* outgrown = nullptr;
    size_t used = 0;
  };

  std::mutex mutex_;
  std::atomic<Slots*> slots_ = nullptr;
};

}  // namespace jitscope::mono
