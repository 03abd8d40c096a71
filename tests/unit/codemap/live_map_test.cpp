#include "codemap/live_map.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <thread>

#include "support/random.h"

namespace jitscope {
namespace {

using Range = LiveMap::Range;

std::optional<uint64_t> start_of(const Range* range) {
  return range != nullptr ? std::optional(range->start) : std::nullopt;
}

// Sizes from one byte to a large part of the address space, near a few places that include both its ends.
Range random_range(testing::Random& random) {
  constexpr std::array<uint64_t, 4> kPlaces = {0, (uint64_t{1} << 38) - 5000, 0x7f0000000000,
                                               UINT64_MAX - 20000};
  const uint64_t start =
      kPlaces[random.below(kPlaces.size())] + random.below(uint64_t{1} << (random.one_in(4) ? 24 : 14));
  const uint64_t size =
      1 + random.below(uint64_t{1} << (random.one_in(50) ? random.below(63) : random.below(9)));
  return start + size > start ? Range{start, size} : random_range(random);
}

TEST(LiveMap, AgreesWithAListOfRanges) {
  for (uint64_t seed = 0; seed < 8; ++seed) {
    testing::Random random(seed);
    LiveMap map;
    std::vector<Range> model;
    const auto last_overlap = [&](const Range& range) {
      const Range* last = nullptr;
      for (const Range& each : model) {
        const bool overlaps = each.start < range.start + range.size && range.start < each.start + each.size;
        if (overlaps && (last == nullptr || each.start > last->start)) last = &each;
      }
      return last;
    };
    for (int step = 0; step < 1500; ++step) {
      const Range range = random_range(random);
      while (const auto found = map.last_overlap(range.start, range.size)) {
        ASSERT_EQ(found->start, start_of(last_overlap(range))) << "seed " << seed << ", step " << step;
        map.erase(*found);
        std::erase_if(model, [&](const Range& each) { return each.start == found->start; });
      }
      ASSERT_EQ(last_overlap(range), nullptr) << "seed " << seed << ", step " << step;
      if (!random.one_in(4)) map.insert(model.emplace_back(range));

      const Range other = model.empty() ? range : model[random.below(model.size())];
      for (const uint64_t address : {other.start - 1, other.start, other.start + random.below(other.size),
                                     other.start + other.size - 1, other.start + other.size}) {
        ASSERT_EQ(start_of(LiveMap::Reader(map).find(address)), start_of(last_overlap({address, 1})))
            << "seed " << seed << ", step " << step;
      }
    }
  }
}

TEST(LiveMap, ShowsReadersARangeThatStaysWhileItsNeighboursComeAndGo) {
  constexpr uint64_t kStays = 0x10000800;
  LiveMap map;
  map.insert({kStays, 16, operator new(1)});
  std::atomic<bool> done = false;
  std::atomic<uint64_t> lookups = 0;
  std::atomic<uint64_t> wrong = 0;
  std::jthread reader([&] {
    for (uint64_t near = 0; !done; near = (near + 16) % 1024, ++lookups) {
      const LiveMap::Reader view(map);
      const Range* neighbour = view.find(kStays + 16 + near);
      if (start_of(view.find(kStays + 5)) != kStays) ++wrong;
      if (neighbour != nullptr && *static_cast<uint64_t*>(neighbour->value) != neighbour->start) ++wrong;
    }
  });
  testing::Random random(1);
  for (int step = 0; step < 50'000 || lookups < 50'000; ++step) {
    const uint64_t start = kStays + 16 + 16 * random.below(64);
    if (const auto old = map.last_overlap(start, 16)) {
      map.erase(*old);
      map.retire(old->value);
    } else {
      map.insert({start, 16, new (operator new(sizeof start)) uint64_t(start)});
    }
  }
  done = true;
  reader.join();
  EXPECT_EQ(wrong, 0U);
  map.clear();
  EXPECT_FALSE(map.last_overlap(0, UINT64_MAX));
}

}  // namespace
}  // namespace jitscope
