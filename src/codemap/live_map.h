#pragma once

// Ranges of addresses that one writer changes while any number of readers look them up.
//
//  - A reader never waits or retries, so it may be a signal handler that has interrupted the writer.
//  - A reader finds every range that is in the map for the whole of its lookup.
//  - Ranges must not overlap; the writer erases what is in the way.
//
// It is a burst trie over the address. A slot holds either a bucket of all ranges that touch its span, or,
// once those are too many, a table that divides the span. A bucket is replaced instead of changed, and freed
// after a grace period. A lookup is so few instructions that the processor overlaps the cache misses of
// several; a B-tree's search is too long for that.

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "arch/instructions.h"
#include "codemap/grace_period.h"

namespace jitscope {

class LiveMap {
 public:
  struct Range {
    uint64_t start = 0;
    uint64_t size = 0;
    void* value = nullptr;
    // Copies of the fields that most lookups need, which saves a cache miss on `value`.
    void* user_data = nullptr;
    uint32_t kind = 0;
  };

  // The result of find() stays valid while the Reader exists.
  class Reader {
   public:
    explicit Reader(LiveMap& map) : map_(map), guard_(map.grace_) {}
    const Range* find(uint64_t address) const { return map_.find(address); }

   private:
    const LiveMap& map_;
    GracePeriod::Reader guard_;
  };

  constexpr LiveMap() = default;
  LiveMap(const LiveMap&) = delete;
  LiveMap& operator=(const LiveMap&) = delete;
  ~LiveMap();

  // Only the writer may call the remaining functions.
  std::optional<Range> last_overlap(uint64_t start, uint64_t size) const;

  // Starts fetching what a change at this address will read.
  void prefetch_at(uint64_t address) const { prefetch(bucket_at(address)); }

  // After std::bad_alloc, the range may be found at some of its addresses.
  void insert(const Range& range) { change(root_, kWhole, range, true); }
  void erase(const Range& range) { change(root_, kWhole, range, false); }

  // Erases all ranges, and retires their values.
  void clear() noexcept { discard(root_.exchange(0), kWhole, true); }

  // Frees memory from operator new once no reader can have found it. For the values of erased ranges.
  void retire(void* memory) noexcept;

  void forget_readers() { grace_.forget_readers(); }

 private:
  static constexpr unsigned kTableBits = 9;
  static constexpr unsigned kLeafBits = 11;  // The smallest span.
  static constexpr unsigned kWholeBits = kLeafBits + 6 * kTableBits;

  using Link = uintptr_t;  // 0, a Bucket, or a Table plus kTableTag.
  static constexpr Link kTableTag = 1;

  struct Table {
    std::array<std::atomic<Link>, 1U << kTableBits> slots{};
    size_t used = 0;
  };

  // Its ranges follow it in memory, in order.
  struct Bucket {
    size_t count;
    std::span<Range> ranges() { return {reinterpret_cast<Range*>(this + 1), count}; }
  };

  // The addresses of a slot.
  struct Span {
    uint64_t start;
    unsigned bits;
    size_t index_of(uint64_t address) const;
    Span child(size_t index) const { return {start + (index << (bits - kTableBits)), bits - kTableBits}; }
  };
  static constexpr Span kWhole{0, kWholeBits};

  static Table* table_of(Link link) {
    return (link & kTableTag) != 0 ? reinterpret_cast<Table*>(link - kTableTag) : nullptr;
  }
  static std::span<Range> ranges_of(Link link) {
    return link != 0 ? reinterpret_cast<Bucket*>(link)->ranges() : std::span<Range>();
  }

  // The first lines of a bucket arrive together instead of one after the other.
  static void prefetch(Link bucket) { prefetch_256_bytes(bucket); }

  Link bucket_at(uint64_t address) const {
    Link link = root_.load();
#pragma GCC unroll 8
    for (int bits = kWholeBits - kTableBits; bits >= int{kLeafBits}; bits -= kTableBits) {
      if ((link & kTableTag) == 0) break;
      link = reinterpret_cast<Table*>(link - kTableTag)->slots[(address >> bits) % (1U << kTableBits)].load();
    }
    return link;
  }

  const Range* find(uint64_t address) const {
    // Counting has no branch that depends on the ranges.
    const std::span<const Range> ranges = ranges_of(bucket_at(address));
    size_t rank = 0;
    for (const Range& range : ranges) rank += range.start <= address ? 1 : 0;
    return rank > 0 && address - ranges[rank - 1].start < ranges[rank - 1].size ? &ranges[rank - 1] : nullptr;
  }

  static const Range* last_overlap(Link link, Span span, uint64_t start, uint64_t last);
  void change(std::atomic<Link>& slot, Span span, const Range& range, bool inserts);
  void change(Table& table, Span span, const Range& range, bool inserts);
  Link burst(std::span<const Range> ranges, Span span);
  void discard(Link link, Span span, bool with_values) noexcept;

  GracePeriod grace_;
  std::atomic<Link> root_ = 0;
  std::vector<void*> retired_;  // In this phase.
  std::vector<void*> waiting_;  // In the one before.
};

}  // namespace jitscope
