#include <gtest/gtest.h>

#include <algorithm>

#include "mono/prologue.h"
#include "support/random.h"
#include "test_assembler.h"

namespace jitscope::mono {
namespace {

namespace arm = testing::arm;

// An assembler that knows, after each instruction, where the caller is.
struct ModelledPrologue : testing::TestAssembler {
  std::vector<jitscope_frame_rule> states = {{}};
  jitscope_frame_rule state{};

  std::span<const uint8_t> code() {
    return {GetBuffer()->GetStartAddress<const uint8_t*>(), static_cast<size_t>(GetCursorOffset())};
  }

  void note() {
    state.offset = GetCursorOffset();
    states.push_back(state);
  }

  // As a method takes a large frame.
  void allocate_at_once(uint32_t size) {
    movz(arm::x16, size & 0xffff);
    if (size > 0xffff) movk(arm::x16, size >> 16, 16);
    mov(arm::x17, arm::sp);
    sub(arm::x17, arm::x17, arm::x16);
    note();
    mov(arm::sp, arm::x17);
    state.return_address = size;
    note();
  }

  // As a shared trampoline does.
  void allocate_in_steps(uint32_t size) {
    while (state.return_address < size) {
      const uint32_t step = std::min(256U, size - state.return_address);
      sub(arm::sp, arm::sp, step);
      state.return_address += step;
      note();
    }
  }

  explicit ModelledPrologue(testing::Random& random) : TestAssembler(4096) {
    SetAllowAssembler(true);
    const uint64_t kind = random.below(4);
    const auto size = static_cast<uint32_t>(16 + 16 * random.below(kind == 0 ? 8000 : 31));
    if (kind == 3) {  // A trampoline without a frame.
      movz(arm::x16, size);
      add(arm::x0, arm::x0, 16);
      note();
      br(arm::x16);
    } else if (kind == 2) {
      stp(arm::x29, arm::x30, arm::MemOperand(arm::sp, -int64_t{size}, arm::PreIndex));
    } else {
      kind == 0 ? allocate_at_once(size) : allocate_in_steps(size);
      stp(arm::x29, arm::x30, arm::MemOperand(arm::sp));
    }
    if (kind != 3) {
      state.return_address = state.saved_fp = size;
      note();
      mov(arm::x29, arm::sp);
      state.uses_fp = 1;
      note();
    }
    // The body may look like a prologue.
    sub(arm::sp, arm::sp, 16);
    note();
    FinalizeCode();
  }
};

TEST(MonoPrologue, AgreesWithAModelAtEveryInstruction) {
  testing::Random random(4);
  for (int round = 0; round < 300; ++round) {
    ModelledPrologue model(random);
    const FrameRules rules = rules_of_prologue(model.code());
    for (const jitscope_frame_rule& expected : model.states) {
      const auto rule = std::find_if(rules.rbegin(), rules.rend(),
                                     [&](const auto& each) { return each.offset <= expected.offset; });
      ASSERT_EQ(std::tie(rule->uses_fp, rule->return_address, rule->saved_fp),
                std::tie(expected.uses_fp, expected.return_address, expected.saved_fp))
          << "round " << round << ", offset " << expected.offset;
    }
  }
}

}  // namespace
}  // namespace jitscope::mono
