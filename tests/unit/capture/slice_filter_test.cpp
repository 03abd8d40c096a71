#include "capture/transport/slice_filter.h"

#include <gtest/gtest.h>

#include <map>
#include <set>

#include "support/random.h"

namespace jitscope::capture {
namespace {

using Event = SliceFilter::Event;
using Slice = std::tuple<uint32_t, Nanos, Nanos, uint32_t>;  // Function, start, end and depth.

std::set<Slice> slices_of(const std::vector<Event>& events, Nanos end) {
  std::set<Slice> slices;
  std::map<uint32_t, std::vector<Event>> threads;
  const auto close = [&](std::vector<Event>& open, Nanos time, uint32_t depth) {
    for (; !open.empty() && open.back().depth >= depth; open.pop_back())
      slices.emplace(open.back().function, open.back().time, time, open.back().depth);
  };
  for (const Event& event : events) {
    close(threads[event.tid], event.time, event.depth);
    if (event.function != format::kNoFunction) threads[event.tid].push_back(event);
  }
  for (auto& [tid, open] : threads) close(open, end, 0);
  return slices;
}

TEST(SliceFilter, KeepsJustTheLongCallsOfRandomThreads) {
  for (uint64_t seed = 0; seed < 200; ++seed) {
    testing::Random random(seed);
    const Nanos least = 1 + random.below(60);
    std::vector<Event> all;
    std::vector<Event> kept;
    const auto keep = [&](const Event& event) { kept.push_back(event); };
    SliceFilter filter;
    std::map<uint32_t, uint32_t> depths;
    Nanos time = 100;
    for (uint32_t function = 1; function < 300; ++function) {
      const auto tid = static_cast<uint32_t>(random.below(3));
      uint32_t& depth = depths[tid];
      time += random.below(5);
      if (random.one_in(20)) depth = random.below(depth + 1);  // Exits were lost.
      all.push_back(depth == 0 || random.one_in(2) ? Event{tid, time, depth++, function}
                                                   : Event{tid, time, --depth, format::kNoFunction});
      filter.add(all.back(), least, keep);
      if (random.one_in(10)) filter.forget_idle_threads();
    }
    filter.release_until(time - least, keep);

    std::set<Slice> expected = slices_of(all, time);
    std::erase_if(expected,
                  [&](const Slice& slice) { return std::get<2>(slice) - std::get<1>(slice) < least; });
    ASSERT_EQ(slices_of(kept, time), expected) << seed;
  }
}

}  // namespace
}  // namespace jitscope::capture
