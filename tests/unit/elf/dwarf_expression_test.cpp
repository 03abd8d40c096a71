#include "elf/dwarf_expression.h"

#include <gtest/gtest.h>

#include "capture/unwind/process_memory.h"

namespace jitscope::elf {
namespace {

std::optional<uint64_t> run(const std::vector<uint8_t>& code, uint64_t pc, uint64_t sp) {
  Registers registers;
  // The expressions are from x86-64's tables, which give these numbers to rip and rsp.
  registers.set(16, pc);
  registers.set(7, sp);
  capture::ProcessMemory memory;
  return evaluate({code.data(), code.data() + code.size()}, registers, memory);
}

TEST(DwarfExpression, GivesTheFrameOfAPltEntryBeforeAndAfterItsPush) {
  // rsp + 8 + (((rip & 15) >= 11) << 3)
  const std::vector<uint8_t> code = {0x77, 8, 0x80, 0, 0x3f, 0x1a, 0x3b, 0x2a, 0x33, 0x24, 0x22};
  EXPECT_EQ(run(code, 0x1006, 1000), 1008U);
  EXPECT_EQ(run(code, 0x100b, 1000), 1016U);
}

TEST(DwarfExpression, FollowsASavedStackPointer) {
  const std::array<uint64_t, 2> stack = {500, 0};
  EXPECT_EQ(run({0x77, 0x78, 0x06, 0x23, 8}, 0, reinterpret_cast<uint64_t>(&stack[1])),
            508U);  // *(rsp - 8) + 8
}

TEST(DwarfExpression, FailsOnWhatItCannotKnow) {
  EXPECT_EQ(run({0x76, 0}, 0, 0), std::nullopt);           // An unknown register.
  EXPECT_EQ(run({0x77, 0, 0x06}, 0, 0), std::nullopt);     // Unmapped memory.
  EXPECT_EQ(run({0x31, 0x22}, 0, 0), std::nullopt);        // Too few operands.
  EXPECT_EQ(run({0x31, 0x31, 0xe0}, 0, 0), std::nullopt);  // An unknown operation.
  EXPECT_EQ(run({0x77}, 0, 0), std::nullopt);              // Cut short.
}

}  // namespace
}  // namespace jitscope::elf
