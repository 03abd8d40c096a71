#include "cli/record/live/live_table.h"

#include <gtest/gtest.h>

namespace jitscope::testing {
namespace {

using analysis::FunctionKind;
using cli::LiveTable;

// `main` runs for 10 ns, and calls a native function that runs for 1 ns.
analysis::Profile second_with(const std::string& callee) {
  analysis::Profile profile;
  profile.texts.intern("");
  profile.processes.emplace_back();
  profile.threads.emplace_back();
  const auto push = [&](analysis::StackId parent, const std::string& name, FunctionKind kind, Nanos time) {
    const analysis::StackId stack = profile.stacks.push(
        parent, profile.frames.intern({profile.add_function({.name = name, .kind = kind})}));
    profile.samples.push_back(analysis::Sample{0, time, stack, 0, analysis::Activity::running});
    return stack;
  };
  push(push(analysis::kEmptyStack, "main", FunctionKind::managed, 10), callee, FunctionKind::native, 1);
  return profile;
}

TEST(LiveTable, StaysWithinItsCapacityAndKeepsTheHottest) {
  LiveTable table(analysis::Granularity::function, 16);
  for (int second = 0; second < 100; ++second) {
    table.add(second_with("callee" + std::to_string(second)));
    ASSERT_LE(table.hottest(LiveTable::kSelf, SIZE_MAX).size(), 16U);
    ASSERT_EQ(table.hottest(LiveTable::kRecentSelf, 2)[1].function->name, "callee" + std::to_string(second));
  }
  EXPECT_EQ(table.all().sampled, 1100U);
  EXPECT_EQ(table.hottest(LiveTable::kSelf, 1)[0].times, (std::array<Nanos, 4>{10, 11, 1000, 1100}));
  const std::vector<LiveTable::Row> own = table.hottest(LiveTable::kSelf, SIZE_MAX, true);
  ASSERT_EQ(own.size(), 1U);
  EXPECT_EQ(own[0].times, (std::array<Nanos, 4>{11, 11, 1100, 1100}));
}

}  // namespace
}  // namespace jitscope::testing
