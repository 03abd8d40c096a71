#pragma once

// Gathers what the leak check needs from one heap: its full collections, and the span of time that they
// cover.

#include <array>
#include <optional>
#include <vector>

#include "analysis/model/profile.h"

namespace jitscope::analysis::leak_check {

constexpr size_t kTellingSamples = 32;  // If a steady leak gets these on average, 19 runs of 20 list it.
constexpr double kLeastGrowth = 256 << 10;
constexpr double kLeastShareOfHeap = 0.01;

using Objects = std::vector<const Allocation*>;
using Quarters = std::array<Nanos, 3>;  // When the second, third and fourth start.

// The span from a heap's start to one of its full collections.
struct Run {
  uint32_t last_full = 0;
  // Deaths after this many collections do not count. Objects that go with their heap, as when a worker ends,
  // die after all of them.
  uint32_t collections = 0;
  std::optional<uint32_t> earlier_full;
  Nanos end = 0;
  // A server that was idle for a while grows evenly only when measured in bytes allocated.
  Quarters by_time{};
  Quarters by_bytes{};
  // A site that grows in steps can pause for a whole quarter by both measures.
  std::optional<Quarters> by_collections;
  double live_bytes = 0;
  double allocated_bytes = 0;
  double bytes_per_sample = 0;
};

// What one heap's collections can show.
struct Evidence {
  std::optional<Run> running;
  // By a collection that came as the program ended. Its variables may have died by then, so this can show
  // growth but not rule it out.
  std::optional<Run> at_exit;
  Nanos end = 0;  // When it last allocated.
  double bytes = 0;
  size_t full_collections = 0;
  std::optional<ThreadId> thread;  // That allocated first.
};

// When all but the last hundredth of the bytes had been allocated.
Nanos end_of_work(Objects objects);

bool survived(const Profile& profile, const Allocation& object, uint32_t collection);

// `objects` are all that were sampled in the heap.
Evidence evidence_of(const Profile& profile, const Heap& heap, const Objects& objects);

}  // namespace jitscope::analysis::leak_check
