// Thunks are chained in buckets by the region of code that they lead to, so that those of a range can be
// found. Any thread may add to a chain. One that searches a chain while it is being rearranged can miss a
// thunk and make a second for the same address, which does no harm.

#include "capture/calls/thunks.h"

#include <algorithm>
#include <bit>

constinit std::array<std::atomic<uint64_t>, JITSCOPE_THUNK_COUNT> jitscope_thunk_targets{};

namespace jitscope::capture {
namespace {

using Link = uint32_t;  // An index plus 1; 0 ends a chain.

constexpr uint32_t kCount = JITSCOPE_THUNK_COUNT;
constexpr unsigned kRegionBits = 7;

constinit std::array<std::atomic<Link>, 16384> buckets{};
constinit std::array<std::atomic<Link>, kCount> next_links{};
constinit std::array<std::atomic<uint64_t>, kCount / 64> released{};
constinit std::atomic<uint32_t> used_count = 0;

std::atomic<uint64_t>& target_of(Link link) { return jitscope_thunk_targets[link - 1]; }
std::atomic<Link>& next_of(Link link) { return next_links[link - 1]; }
std::atomic<Link>& bucket_of(uint64_t target) {
  return buckets[((target - 1) >> kRegionBits) % buckets.size()];
}

Link allocate() {
  if (used_count.load() < kCount) {
    if (const uint32_t index = used_count++; index < kCount) return index + 1;
  }
  for (size_t word = 0; word < released.size(); ++word) {
    for (uint64_t bits = released[word].load(); bits != 0;) {
      const int bit = std::countr_zero(bits);
      if (released[word].compare_exchange_weak(bits, bits & (bits - 1))) return word * 64 + bit + 1;
    }
  }
  return 0;
}

void insert(Link link) {
  std::atomic<Link>& bucket = bucket_of(target_of(link));
  Link head = bucket.load();
  do {
    next_of(link) = head;
  } while (!bucket.compare_exchange_weak(head, link));
}

// Unlinks the thunks of the range, and returns them as a chain.
Link take(uint64_t start, uint64_t size) {
  Link taken = 0;
  const uint64_t first = start >> kRegionBits;
  const uint64_t count = std::min<uint64_t>(((start + size - 1) >> kRegionBits) - first + 1, buckets.size());
  for (uint64_t region = first; region < first + count; ++region) {
    std::atomic<Link>& bucket = buckets[region % buckets.size()];
    for (Link link = bucket.load() != 0 ? bucket.exchange(0) : 0, next = 0; link != 0; link = next) {
      next = next_of(link);
      if (target_of(link) - 1 - start < size) {
        next_of(link) = std::exchange(taken, link);
      } else {
        insert(link);
      }
    }
  }
  return taken;
}

}  // namespace

uint64_t thunk_for(uint64_t return_address) {
  Link link = bucket_of(return_address).load();
  for (uint32_t steps = 0; link != 0 && target_of(link) != return_address; ++steps) {
    link = steps < kCount ? next_of(link).load() : 0;
  }
  if (link == 0) {
    link = allocate();
    if (link == 0) return 0;
    target_of(link) = return_address;
    insert(link);
  }
  return reinterpret_cast<uint64_t>(jitscope_thunks) + JITSCOPE_THUNK_LEAD +
         uint64_t{link - 1} * JITSCOPE_THUNK_SIZE;
}

void move_thunks(uint64_t from, uint64_t to, uint64_t size) {
  Link link = take(from, size);
  release_thunks(to, size);  // Their code has been overwritten.
  for (Link next = 0; link != 0; link = next) {
    next = next_of(link);
    target_of(link) += to - from;
    insert(link);
  }
}

void release_thunks(uint64_t start, uint64_t size) {
  for (Link link = take(start, size), next = 0; link != 0; link = next) {
    next = next_of(link).exchange(0);
    released[(link - 1) / 64] |= uint64_t{1} << ((link - 1) % 64);
  }
}

}  // namespace jitscope::capture
