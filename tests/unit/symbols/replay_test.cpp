#include <gmock/gmock.h>

#include "format/position_table.h"
#include "support/random.h"
#include "support/test_recording.h"

namespace jitscope::testing {
namespace {

using ::testing::ElementsAre;

TEST(Replay, NamesEachSampleByTheCodeOfItsTime) {
  TestRecording recording;
  recording.sample({0x1000});
  recording.code(0x1000, "A");
  recording.sample({0x1000});
  recording.code(0x1000, "B");
  recording.sample({0x1000});
  recording.write(format::CodeMoved{0, 0x1000, 0x2000, 0x100});
  recording.sample({0x1000, 0x2000});
  recording.write(format::CodeRemoved{0, 0x2000, 1});
  recording.sample({0x1000, 0x2000});
  EXPECT_THAT(stacks_of(load(recording.finish())),
              ElementsAre("[unknown]", "A", "B", "[unknown];B", "[unknown];[unknown]"));
}

TEST(Replay, KeepsTheOldAddressOfMovedCodeUntilTheCollectionEnds) {
  TestRecording recording;
  recording.code(0x1000, "A");
  recording.write(format::GcBegin{.tid = 7});
  recording.write(format::CodeMoved{0, 0x1000, 0x2000, 0x100});
  recording.sample({0x1000, 0x2000});
  recording.write(format::GcEnd{.tid = 7});
  recording.sample({0x1000, 0x2000});
  EXPECT_THAT(stacks_of(load(recording.finish())), ElementsAre("A;A", "[unknown];A"));
}

// Samples reuse the outer frames of the one before, which must never outlive a change to the code.
TEST(Replay, AgreesWithLookingUpEveryFrameAfresh) {
  for (uint64_t seed = 1; seed <= 20; ++seed) {
    Random random(seed);
    TestRecording recording;
    std::map<Address, std::string> model;
    std::vector<Address> frames;
    std::vector<std::string> expected;
    const auto address = [&] { return 0x1000 * (1 + random.below(8)); };
    for (int step = 0; step < 300; ++step) {
      const Address target = address();
      if (random.one_in(5)) {
        recording.code(target, model[target] = std::to_string(step));
      } else if (random.one_in(10)) {
        recording.write(format::CodeRemoved{0, target, 0x100});
        model.erase(target);
      }
      if (random.one_in(30)) recording.end_chunk();
      frames.resize(random.below(frames.size() + 1));
      for (frames.push_back(address()); !random.one_in(3);) frames.push_back(address());
      recording.sample(frames);
      std::string& names = expected.emplace_back();
      for (const Address frame : frames)
        names.append(names.empty() ? "" : ";").append(model.contains(frame) ? model[frame] : "[unknown]");
    }
    ASSERT_EQ(stacks_of(load(recording.finish())), expected) << seed;
  }
}

TEST(Replay, ExpandsInlinedCallsWithTheirLines) {
  TestRecording recording;
  recording.code(0x1000, "inner");
  format::PositionPacker positions;
  positions.add({0, 10, 1, 0});
  positions.add({8, 30, 1, 2});
  recording.write(format::CodeAdded{
      .start = 0x2000,
      .size = 16,
      .function = {"outer"},
      .inlined_calls = {{.callee = {"middle"}, .line = 11}, {.callee_code = 0x1000, .caller = 1, .line = 20}},
      .positions = positions.bytes()});
  recording.code(0x1000, "later");
  recording.sample({0x2007});
  recording.sample({0x2008});
  const auto profile = load(recording.finish());
  EXPECT_THAT(stacks_of(profile), ElementsAre("outer", "outer;middle;inner"));
  std::vector<uint32_t> lines;
  for (const auto frame : profile.stacks.frames_of(profile.samples[1].stack))
    lines.push_back(profile.frames[frame].line);
  EXPECT_THAT(lines, ElementsAre(11, 20, 30));
}

TEST(Replay, CountsCodeOnceWhoseLinesComeLate) {
  TestRecording recording;
  recording.code(0x1000, "f");
  recording.sample({0x1000});
  format::PositionPacker positions;
  positions.add({0, 12, 0, 0});
  for (int repeat = 0; repeat < 2; ++repeat) {
    recording.write(format::CodeAdded{.start = 0x1000,
                                      .size = 0x100,
                                      .existing = true,
                                      .tier = "jit",
                                      .function = {"f"},
                                      .positions = positions.bytes()});
    recording.sample({0x1000});
  }
  recording.write(format::CodeMoved{0, 0x1000, 0x2000, 0x100});
  const auto profile = load(recording.finish());
  std::vector<uint32_t> lines;
  lines.reserve(profile.samples.size());
  for (const auto& sample : profile.samples)
    lines.push_back(profile.frames[profile.stacks[sample.stack].frame].line);
  EXPECT_THAT(lines, ElementsAre(0, 12, 12));
  ASSERT_EQ(profile.loads.size(), 1U);
  EXPECT_FALSE(profile.loads[0].existing);
  ASSERT_EQ(profile.code_history.size(), 2U);
  EXPECT_EQ(profile.code_history[0].lines.at(0).line, 12U);
  EXPECT_EQ(profile.code_history[1].index, profile.code_history[0].index);
}

TEST(Replay, GivesAnInterpretersTimeToTheFunctionThatItRuns) {
  TestRecording recording;
  recording.code(0x1000, "f");
  recording.code(0x2000, "AddHandler", format::CodeKind::dispatch);
  recording.sample({0x1000, 0x2000});
  EXPECT_THAT(stacks_of(load(recording.finish())), ElementsAre("f"));
}

TEST(Replay, PrefersALibraryToFreedCodeThatWasAtItsAddress) {
  TestRecording recording;
  recording.code(0x1000, "freed");
  recording.write(format::NativeSymbol{"/lib.so", "", 0, 0x100, {{"native"}}});
  recording.write(format::Module{0x1000, 0x1000, 0x1000, "/lib.so"});
  recording.sample({0x1000});
  recording.code(0x1000, "after unloading");
  recording.sample({0x1000});
  EXPECT_THAT(stacks_of(load(recording.finish())), ElementsAre("native", "after unloading"));
}

}  // namespace
}  // namespace jitscope::testing
