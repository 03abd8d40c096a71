#include "capture/allocations/block_table.h"

namespace jitscope::capture {

BlockTable::Bucket& BlockTable::bucket_of(size_t hash, size_t level) {
  constexpr size_t kFirstBits = kBlockHashBits - 2 * (kLevels - 1);
  const size_t bits = kFirstBits + 2 * level;
  const size_t in_earlier_levels = ((size_t{1} << bits) - (size_t{1} << kFirstBits)) / 3;
  return buckets_[in_earlier_levels + (hash >> (kBlockHashBits - bits))];
}

bool BlockTable::add(const void* block, uint64_t id) {
  const size_t hash = hash_of_block(block);
  for (size_t level = 0; level < kLevels; ++level) {
    for (Entry& entry : bucket_of(hash, level)) {
      const std::atomic_ref slot(entry.block);
      const void* none = nullptr;
      if (slot.load(std::memory_order_relaxed) != nullptr || !slot.compare_exchange_strong(none, block))
        continue;
      entry.id = id;
      used_levels_ |= 1U << level;
      ++std::atomic_ref(counts_[hash]);
      return true;
    }
  }
  return false;
}

uint64_t BlockTable::take(const void* block) {
  if (block == nullptr) return 0;
  const size_t hash = hash_of_block(block);
  for (size_t level = 0; used_levels_ >> level != 0; ++level) {
    for (Entry& entry : bucket_of(hash, level)) {
      const std::atomic_ref slot(entry.block);
      if (slot.load(std::memory_order_acquire) != block) continue;
      const uint64_t id = entry.id;
      slot.store(nullptr, std::memory_order_release);
      --std::atomic_ref(counts_[hash]);
      return id;
    }
  }
  return 0;
}

}  // namespace jitscope::capture
