#include "capture/calls/thunks.h"

#include <gtest/gtest.h>

#include <map>

#include "support/random.h"

namespace jitscope::capture {
namespace {

TEST(Thunks, FollowTheirCodeThroughMovesThatOverlap) {
  constexpr uint64_t kBase = uint64_t{1} << 50;
  constexpr uint64_t kSpan = 20'000;
  testing::Random random(1);
  std::map<uint64_t, uint64_t> model;  // Where each thunk leads.
  // A return address belongs to the byte before it.
  const auto is_in = [](uint64_t target, uint64_t start, uint64_t size) {
    return target > start && target <= start + size;
  };
  for (int step = 0; step < 4000; ++step) {
    const uint64_t from = kBase + random.below(kSpan);
    const uint64_t size = 1 + random.below(600);
    const uint64_t to = random.one_in(2) ? from - size + random.below(2 * size) : kBase + random.below(kSpan);
    if (random.one_in(10)) {
      std::erase_if(model, [&](auto entry) {
        return is_in(entry.second, to, size) && !is_in(entry.second, from, size);
      });
      for (auto& [thunk, target] : model) target += is_in(target, from, size) ? to - from : 0;
      move_thunks(from, to, size);
    } else {
      const uint64_t thunk = thunk_for(from);
      ASSERT_EQ(thunk_for(from), thunk);
      ASSERT_EQ(model.try_emplace(thunk, from).first->second, from);
    }
    for (const auto& [thunk, target] : model) ASSERT_TRUE(through_thunk(thunk) == target) << "step " << step;
  }
  release_thunks(kBase / 2, kBase);
}

TEST(Thunks, RunOutAndComeBackOnlyFromRemovedCode) {
  constexpr uint64_t kBase = uint64_t{1} << 52;
  uint64_t end = kBase;
  while (thunk_for(end + 16) != 0) end += 16;
  EXPECT_EQ(end - kBase, uint64_t{JITSCOPE_THUNK_COUNT} * 16);

  const uint64_t first = thunk_for(kBase + 16);
  release_thunks(kBase, 16);
  EXPECT_EQ(through_thunk(first), kBase + 16);
  EXPECT_EQ(thunk_for(end + 16), first);
  EXPECT_EQ(thunk_for(end + 32), 0U);
  release_thunks(kBase, kBase);
}

}  // namespace
}  // namespace jitscope::capture
