#include "support/host_frames_test.h"

#include "support/random.h"

namespace jitscope::capture {
namespace {

using ::testing::ElementsAre;

// The rule of a frame that has `words` words below its return address, and the caller's frame pointer at the
// top of them.
constexpr jitscope_frame_rule rule_with_words(uint32_t words) {
  constexpr uint32_t kSlotToEntrySp = kReturnSlotToCallerSp - kPushedByCall;
  return {.return_address = 8 * words + kSlotToEntrySp, .saved_fp = 8 + kSlotToEntrySp};
}

TEST_F(HostFramesTest, RulesLeadThroughAnyMixOfFrames) {
  testing::Random random(11);
  for (int round = 0; round < 300; ++round) {
    std::generate(stack.begin(), stack.end(), [&] { return random.any(); });
    // Calls are made from the outermost frame inwards, as a processor would.
    std::vector<Address> expected;
    size_t top = stack.size();
    uint64_t pc = 0;
    uint64_t fp = 0;
    for (uint64_t depth = 1 + random.below(30); depth > 0; --depth) {
      stack[--top] = pc;
      const size_t return_slot = top;
      const bool uses_fp = random.one_in(3);
      // Otherwise it may use the frame pointer as any other register.
      const bool has_record = uses_fp || kHasLinkRegister;
      if (has_record) stack[--top] = std::exchange(fp, uses_fp ? slot(return_slot - 1) : random.any());
      top = depth == 1 ? 0 : top - 1 - random.below(20);
      jitscope_frame_rule rule = rule_with_words(uses_fp ? 1 : return_slot - top);
      rule.offset = 4;
      rule.uses_fp = uses_fp ? 1 : 0;
      if (!has_record) rule.saved_fp = 0;
      if (!has_record && random.one_in(2)) {
        const size_t saved = top + random.below(return_slot - top);
        stack[saved] = std::exchange(fp, random.any());
        rule.saved_fp = 8 * (return_slot - saved);
      }
      const uint64_t start = kCode + depth * kCodeSize;
      rules.set(start, kCodeSize, std::array{jitscope_frame_rule{}, rule});
      pc = start + 5 + random.below(kCodeSize - 5);
      expected.insert(expected.begin(), depth == 1 ? pc : pc - 1);
    }
    ASSERT_EQ(walk(pc, fp), expected) << "round " << round;
  }
}

TEST_F(HostFramesTest, RulesMoveWithTheirCodeAndGoWithIt) {
  const auto has_rule = [&](uint64_t address) { return FrameRules::Reader(rules).find(address) != nullptr; };
  rules.set(kCode, kCodeSize, std::array{jitscope_frame_rule{}});
  rules.move(kCode, kCode + 0x1000, kCodeSize);
  EXPECT_FALSE(has_rule(kCode));
  EXPECT_TRUE(has_rule(kCode + 0x1000));
  rules.set(kCode + 0x10f0, kCodeSize, {});
  EXPECT_FALSE(has_rule(kCode + 0x1000));
}

TEST_F(HostFramesTest, RulesThatAreSetAgainAreNeverRemoved) {
  rules.set(kCode, kCodeSize, std::array{jitscope_frame_rule{.return_address = 8}});
  const uint64_t removals = rules.removals();
  rules.set(kCode, kCodeSize, std::array{jitscope_frame_rule{.return_address = 8}});
  EXPECT_EQ(rules.removals(), removals);
  rules.set(kCode, kCodeSize, std::array{jitscope_frame_rule{.return_address = 16}});
  EXPECT_EQ(FrameRules::Reader(rules).find(kCode)->return_address, 16U);
}

TEST_F(HostFramesTest, NamedFramesGoWhereTheirAddressesAre) {
  rules.set(kCode, kCodeSize, std::array{rule_with_words(2)});
  stack[2] = kCode + 0x21;
  const std::array<HostStack::Frame, 3> frames = {{{slot(1), 1}, {slot(4), 2}, {UINT64_MAX, 3}}};
  EXPECT_THAT(walk(kCode + 0x10, 0, {.frames = frames}), ElementsAre(1, kCode + 0x10, 2, kCode + 0x20, 3));
}

}  // namespace
}  // namespace jitscope::capture
