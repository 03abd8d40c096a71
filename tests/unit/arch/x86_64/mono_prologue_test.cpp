#include <gtest/gtest.h>
#define XBYAK_NO_OP_NAMES
#include <xbyak/xbyak.h>

#include <algorithm>

#include "mono/prologue.h"
#include "support/random.h"

namespace jitscope::mono {
namespace {

// An assembler that knows, after each instruction, where the caller is.
struct ModelledPrologue : Xbyak::CodeGenerator {
  std::vector<jitscope_frame_rule> states = {{}};
  jitscope_frame_rule state{};

  void note() {
    state.offset = static_cast<uint32_t>(getSize());
    states.push_back(state);
  }

  void allocate(uint32_t size) {
    sub(rsp, size);
    state.return_address += state.uses_fp != 0 ? 0 : size;
    note();
  }

  void fill(uint32_t size) {
    mov(qword[rsp - 8], rdi);
    mov(qword[rsp - 16], rcx);
    mov(rax, 0x2a2a2a2a2a2a2a2a);
    mov(ecx, size / 8);
    db(0xfc8b48, 3);  // mov rdi, rsp, as Mono encodes it.
    cld();
    rep();
    stosq();
    mov(rdi, qword[rsp - 8]);
    mov(rcx, qword[rsp - 16]);
    note();
  }

  explicit ModelledPrologue(testing::Random& random) {
    if (random.one_in(3)) {
      push(rbp);
      state = {.return_address = 8, .saved_fp = 8};
      note();
      mov(rbp, rsp);
      state.uses_fp = 1;
      note();
    }
    for (uint64_t pages = random.one_in(4) ? random.below(4) : 0; pages > 0; --pages) {
      allocate(4096);
      test(qword[rsp], rsp);
    }
    const auto size = static_cast<uint32_t>(8 * (6 + random.below(100)));
    allocate(size);
    if (random.one_in(3)) fill(size);
    uint32_t slot = random.one_in(2) ? 0 : size - 48;
    for (const Xbyak::Reg64& saved : {rbx, rbp, r12, r13, r14, r15}) {
      if (random.one_in(2) || state.uses_fp != 0) continue;
      mov(qword[rsp + slot], saved);
      if (saved == rbp) state.saved_fp = state.return_address - slot;
      slot += 8;
      note();
    }
    // The body may look like a prologue.
    mov(r15, rdi);
    note();
    sub(rsp, 8);
    note();
  }
};

TEST(MonoPrologue, AgreesWithAModelAtEveryInstruction) {
  testing::Random random(4);
  for (int round = 0; round < 300; ++round) {
    const ModelledPrologue code(random);
    const FrameRules rules = rules_of_prologue({code.getCode(), code.getSize()});
    for (const jitscope_frame_rule& expected : code.states) {
      const auto rule = std::find_if(rules.rbegin(), rules.rend(),
                                     [&](const auto& each) { return each.offset <= expected.offset; });
      ASSERT_EQ(std::tie(rule->uses_fp, rule->return_address, rule->saved_fp),
                std::tie(expected.uses_fp, expected.return_address, expected.saved_fp))
          << "round " << round << ", offset " << expected.offset;
    }
    // Under a sanitizer, this shows that nothing past the end is read.
    const std::vector<uint8_t> cut(code.getCode(), code.getCode() + random.below(code.getSize()));
    ASSERT_LE(rules_of_prologue(cut).size(), rules.size());
  }
}

}  // namespace
}  // namespace jitscope::mono
