#pragma once

// The ids of the sampled blocks that are alive, by address. It takes no lock and does not allocate, since a
// collector can suspend a thread anywhere and then call free itself.
//
// A block goes into the first of several levels in which its bucket has room. Each level is four times as
// large as the one before, so the memory in use follows the number of blocks. Calls for one address must not
// overlap, which an allocator guarantees.

#include <array>
#include <atomic>
#include <cstdint>
#include <span>

#include "injection/malloc_link.h"

namespace jitscope::capture {

class BlockTable {
 public:
  using Counts = std::span<uint8_t, size_t{1} << kBlockHashBits>;

  // It keeps the number of its blocks in `counts`, by hash_of_block. It must be built on zeroed memory, which
  // it does not touch until it needs to.
  explicit BlockTable(Counts counts) : counts_(counts) {}

  // Returns false if there is no room.
  bool add(const void* block, uint64_t id);

  // Removes a block and returns its id, or returns 0.
  uint64_t take(const void* block);

 private:
  static constexpr size_t kLevels = 5;
  static constexpr size_t kBucketSize = 8;
  static constexpr size_t kBuckets =
      ((size_t{4} << kBlockHashBits) - (size_t{4} << (kBlockHashBits - 2 * kLevels))) / 3;

  // Blocks with one hash share a bucket in each level.
  static_assert(kLevels * kBucketSize <= UINT8_MAX);

  struct Entry {
    const void* block;  // Null if the entry is free.
    uint64_t id;
  };
  using Bucket = std::array<Entry, kBucketSize>;

  Bucket& bucket_of(size_t hash, size_t level);

  Counts counts_;
  std::atomic<uint32_t> used_levels_ = 0;  // A bit for each.
  std::array<Bucket, kBuckets> buckets_;
};

}  // namespace jitscope::capture
