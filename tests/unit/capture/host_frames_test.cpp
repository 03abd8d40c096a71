// Walks made-up stacks, with the frame rules and the stack hook that a host gives through the API.

#include <gmock/gmock.h>

#include <memory>

#include "capture/code/live_code.h"
#include "capture/unwind/process_memory.h"
#include "capture/unwind/unwinder.h"
#include "support/random.h"

namespace jitscope::capture {
namespace {

using ::testing::ElementsAre;

constexpr uint64_t kCode = 0x7100'0000'0000;  // Nothing is mapped here.
constexpr uint64_t kCodeSize = 0x100;

class HostFramesTest : public ::testing::Test, protected Unwinder::Listener {
 protected:
  void TearDown() override { rules.clear(); }
  void on_object(const elf::LoadedObject& /*object*/, uint64_t /*identity*/) override {}
  Address on_named_frame(const jitscope_named_frame& /*frame*/) override { return 0; }

  uint64_t slot(size_t index) const { return reinterpret_cast<uint64_t>(&stack[index]); }

  std::vector<Address> walk(uint64_t pc, uint64_t fp, HostStack::View host = {}) {
    elf::Registers registers;
    registers.step(pc, slot(0), fp);
    ProcessMemory memory;
    const auto frames = unwinder->walk(registers, memory, *this, host).frames;
    return {frames.begin(), frames.end()};
  }

  FrameRules& rules = live_code->frame_rules;
  std::vector<uint64_t> stack = std::vector<uint64_t>(1024);
  std::unique_ptr<Unwinder> unwinder = std::make_unique<Unwinder>();
};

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
      jitscope_frame_rule rule{.offset = 4};
      if (random.one_in(3)) {
        stack[--top] = std::exchange(fp, slot(return_slot - 1));
        rule = {4, 1, 8, 8};
      }
      top = depth == 1 ? 0 : top - 1 - random.below(20);
      if (rule.uses_fp == 0) rule.return_address = 8 * (return_slot - top);
      if (rule.uses_fp == 0 && random.one_in(2)) {  // It uses rbp as any other register.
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

TEST_F(HostFramesTest, AnEpilogueNeedsNoRule) {
  const std::vector<uint8_t> code = {0x90, 0x90, 0x90, 0x90, 0x90, 0x90, 0x90, 0x48, 0x83,
                                     0xc4, 0x08, 0x48, 0xff, 0xe0, 0xc3, 0x90, 0x90, 0x90};
  const auto start = reinterpret_cast<uint64_t>(code.data());
  rules.set(start, code.size(), std::array{jitscope_frame_rule{.return_address = 8}});
  stack[0] = kCode + 1;
  stack[1] = kCode + 2;
  EXPECT_EQ(walk(start + 7, 0).at(1), kCode + 1);  // At `add rsp`.
  EXPECT_EQ(walk(start + 11, 0).at(1), kCode);     // At the jump.
  EXPECT_EQ(walk(start + 14, 0).at(1), kCode);     // At a return.
}

TEST_F(HostFramesTest, NamedFramesGoWhereTheirAddressesAre) {
  rules.set(kCode, kCodeSize, std::array{jitscope_frame_rule{.return_address = 16}});
  stack[2] = kCode + 0x21;
  const std::array<HostStack::Frame, 3> frames = {{{slot(1), 1}, {slot(4), 2}, {UINT64_MAX, 3}}};
  EXPECT_THAT(walk(kCode + 0x10, 0, {.frames = frames}), ElementsAre(1, kCode + 0x10, 2, kCode + 0x20, 3));
}

TEST_F(HostFramesTest, NamedFramesStandForGeneratedCodeUpToEachEntry) {
  const std::array<HostStack::Frame, 3> frames = {{{slot(1), 1}, {slot(2), 2}, {slot(40), 3}}};
  // The first entry is below the stack, and so over. The second is a function that has just been called.
  const auto native = reinterpret_cast<uint64_t>(&set_stack_hook);
  const std::array<HostStack::Entry, 2> entries = {{{kCode, slot(0) - 8, 0}, {native + 1, slot(8), 0}}};
  stack[8] = kCode + 0x80;
  EXPECT_THAT(walk(kCode, 0, {frames, entries, true}), ElementsAre(1, 2, native, 3));
  EXPECT_THAT(walk(kCode, 0, {{}, {}, true}), ElementsAre(kCode));
}

}  // namespace
}  // namespace jitscope::capture
