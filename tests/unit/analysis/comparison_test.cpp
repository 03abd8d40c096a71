#include "analysis/cpu/comparison.h"

#include <gmock/gmock.h>

#include "support/random.h"
#include "support/test_recording.h"

namespace jitscope::testing {
namespace {

using namespace analysis;

constexpr Nanos kPeriod = 1'000'000;

void add_samples(Profile& profile, const Function& function, uint64_t count) {
  const StackId stack = profile.stacks.push(kEmptyStack, profile.add_frame({function}));
  profile.samples.insert(profile.samples.end(), count, Sample{0, kPeriod, stack, 0, Activity::running});
}

// Function i is expected to get 600 / i samples, and the first `factor` times that.
Profile sampled(Random& random, uint64_t factor) {
  Profile profile;
  for (uint64_t i = 1; i <= 40; ++i) {
    uint64_t count = 0;
    for (uint64_t chance = 0; chance < 12'000 / i * (i == 1 ? factor : 1); ++chance)
      count += random.one_in(20) ? 1 : 0;
    add_samples(profile, {.name = std::to_string(i), .kind = FunctionKind::managed}, count);
  }
  return profile;
}

TEST(Comparison, RarelyTakesNoiseForChangeAndFindsARealOne) {
  Random random(7);
  constexpr int kTrials = 40;
  int false_alarms = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    std::array runs = {sampled(random, 1), sampled(random, 1)};
    false_alarms += compare({runs}, Compared::samples).rows[0].change.is_real() ? 1 : 0;
    runs[1] = sampled(random, 2);
    const ChangeRow first = compare({runs}, Compared::samples).rows[0];
    EXPECT_EQ(first.function.name, "1");
    EXPECT_TRUE(first.change.is_real());
  }
  EXPECT_LE(false_alarms, kTrials / 20);
}

TEST(Comparison, FollowsFunctionsToOtherLinesAndFolders) {
  std::array<Profile, 2> runs;
  auto& [before, after] = runs;
  add_samples(before, {"run", "/old/a.js", 1}, 10);
  add_samples(after, {"run", "/new/a.js", 5}, 11);
  add_samples(before, {"run", "/old/b.js", 1}, 20);
  add_samples(after, {"run", "/new/b.js", 1}, 22);
  add_samples(before, {"moved", "/old/a.js", 9}, 30);
  add_samples(after, {"moved", "/new/c.js", 2}, 33);
  std::vector<double> changes;
  for (const ChangeRow& row : compare({runs}, Compared::samples).rows)
    changes.push_back(row.change.difference() / kPeriod);
  EXPECT_THAT(changes, ::testing::ElementsAre(3, 2, 1));
}

}  // namespace
}  // namespace jitscope::testing
