#include <gmock/gmock.h>

#include "analysis/cpu/call_tree.h"
#include "analysis/cpu/hot_spots.h"
#include "analysis/events/gc_summary.h"
#include "analysis/events/jit_summary.h"
#include "analysis/model/selection.h"
#include "analysis/model/text.h"
#include "support/random.h"
#include "support/test_recording.h"

namespace jitscope::testing {
namespace {

using namespace analysis;
using ::testing::ElementsAre;
using ::testing::Pair;

TEST(HotSpots, AgreeWithCountingEachSample) {
  Random random(1);
  TestRecording recording;
  const std::array<std::string, 5> names = {"a", "b", "c", "stub", "collector"};
  for (size_t i = 0; i < names.size(); ++i)
    recording.code(0x1000 * (i + 1), names[i], i < 3 ? format::CodeKind::function : format::CodeKind::stub);
  recording.write(format::SymbolRule{"collect", format::SymbolActivity::gc});

  enum Column { kSelf, kOwn, kTotal };
  std::map<std::string, std::array<Nanos, 3>> expected;
  for (int i = 0; i < 2000; ++i) {
    const Nanos weight = 1 + random.below(1000);
    std::vector<Address> frames;
    std::set<std::string> present;
    std::string owner;
    while (frames.empty() || !random.one_in(4)) {
      const size_t index = random.below(names.size());
      frames.push_back(0x1000 * (index + 1));
      present.insert(names[index]);
      if (names[index] != "stub") owner = index < 3 ? names[index] : "";
    }
    recording.sample(frames, weight);
    expected[names[frames.back() / 0x1000 - 1]][kSelf] += weight;
    if (!owner.empty()) expected[owner][kOwn] += weight;
    for (const std::string& name : present) expected[name][kTotal] += weight;
  }

  Profile profile = load(recording.finish());
  const auto actual = [&] {
    std::map<std::string, std::array<Nanos, 3>> rows;
    for (const HotSpot& row : hot_spots(profile, Attribution(profile), Granularity::function))
      rows[profile.functions[row.function].name] = {row.self, row.own, row.total};
    return rows;
  };
  EXPECT_EQ(actual(), expected);
  condense_samples(profile);
  EXPECT_LT(profile.samples.size(), 1000U);
  EXPECT_EQ(actual(), expected);
}

class SmallProfile : public ::testing::Test {
 protected:
  SmallProfile() {
    TestRecording recording;
    recording.code(0x1000, "main");
    recording.code(0x2000, "parse");
    recording.code(0x3000, "emit");
    recording.code(0x4000, "lookup", format::CodeKind::stub);
    recording.write(format::SymbolRule{.prefix = "look", .advice = "slow"});
    recording.sample({0x1000, 0x2000}, 1);
    recording.sample({0x1000, 0x2000, 0x4000}, 2);
    recording.sample({0x1000, 0x3000, 0x4000}, 4);
    profile = load(recording.finish());
  }

  std::vector<std::string> describe(const std::vector<TreeNode>& tree) const {
    std::vector<std::string> lines;
    lines.reserve(tree.size());
    for (const TreeNode& node : tree) {
      lines.push_back(std::string(node.depth, ' ') + profile.functions[node.function].name + ' ' +
                      std::to_string(node.total));
    }
    return lines;
  }

  Profile profile;
};

TEST_F(SmallProfile, HasTheLargestChildFirstInItsTrees) {
  EXPECT_THAT(describe(call_tree(profile, TreeFrames::all)),
              ElementsAre("main 7", " emit 4", "  lookup 4", " parse 3", "  lookup 2"));
  EXPECT_THAT(describe(call_tree(profile, TreeFrames::managed)),
              ElementsAre("main 7", " emit 4", " parse 3"));
  EXPECT_THAT(describe(caller_tree(profile, match_functions(profile, "^look"), TreeFrames::managed).rows),
              ElementsAre("lookup 6", " emit 4", "  main 4", " parse 2", "  main 2"));
}

TEST_F(SmallProfile, TracesAdviceToItsCallers) {
  const auto found = findings(profile, Attribution(profile));
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].time, 6U);
  EXPECT_EQ(profile.functions[found[0].lines[0].function].name, "emit");
}

TEST_F(SmallProfile, NarrowsByFunctionAndTime) {
  narrow(profile, {.from = profile.samples[1].time, .focus = "pars"});
  EXPECT_THAT(stacks_of(profile), ElementsAre("main;parse;lookup"));
}

TEST(GcSummary, UsesNearestRankPercentiles) {
  TestRecording recording;
  for (Nanos duration = 200; duration > 0; --duration) {
    recording.write(format::GcBegin{1000, 7, "minor"});
    recording.write(format::GcEnd{1000 + duration, 7});
  }
  recording.write(format::GcEnd{5000, 7});  // Its beginning was lost.
  const Profile profile = load(recording.finish());
  const PauseStatistics all = summarize_gc(profile).back();
  EXPECT_THAT((std::vector{all.count, all.total, all.p50, all.p90, all.p99, all.max}),
              ElementsAre(200, 20100, 100, 180, 198, 200));
}

TEST(JitSummary, CountsInvalidatedCodeOnceAndPlannedExitsApart) {
  using format::DeoptKind;
  TestRecording recording;
  recording.code(0x1000, "f");
  for (int frame = 0; frame < 3; ++frame)
    recording.write(format::Deopt{.address = 0x1000, .kind = DeoptKind::lazy});
  recording.code(0x1000, "f");
  recording.write(format::Deopt{.address = 0x1000, .kind = DeoptKind::tier_up});
  recording.write(format::Deopt{.address = 0x1000, .kind = DeoptKind::eager});
  const Profile profile = load(recording.finish());
  const JitSummary summary = summarize_jit(profile);
  EXPECT_THAT((std::vector{summary.loads, summary.evictions, summary.deopts, summary.tier_up_exits}),
              ElementsAre(2, 1, 2, 1));
  EXPECT_THAT(summary.rows.at(0).tiers, ElementsAre(Pair("jit", 2)));
}

TEST(Text, IsMadeValidAndHarmless) {
  EXPECT_EQ(valid_utf8("a\n\xc3\xa9\xf0\x9f\x98\x80"), "a\n\xc3\xa9\xf0\x9f\x98\x80");
  for (const char* bad : {"\xff", "\xc3", "\xc0\x80", "\xed\xa0\x80", "\xf4\x90\x80\x80"})
    EXPECT_EQ(valid_utf8(bad), "\xef\xbf\xbd");
  EXPECT_EQ(printable("a\n\x1b[0m\xc2\x9b"), R"(a\n\u001b[0m\u009b)");
}

TEST(Text, FromUtf16LosesOnlyItsLoneSurrogates) {
  EXPECT_EQ(utf16_to_utf8(u"a\xe9\xd83d\xde00"), "aé😀");
  EXPECT_EQ(utf16_to_utf8(u"\xde00x\xd83dy\xd83d\xd83d\xde00\xd83d"), "\uFFFDx\uFFFDy\uFFFD😀\uFFFD");
}

}  // namespace
}  // namespace jitscope::testing
