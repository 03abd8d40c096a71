#include "base/proc_text.h"

#include <gtest/gtest.h>

#include "base/descriptor.h"

namespace jitscope {
namespace {

TEST(ProcText, AStatNameMayHoldSpacesAndParentheses) {
  const ProcStat stat("12 (a) R (b) Z 7 12 12 0 -1 64 0\n");
  EXPECT_EQ(stat.name(), "a) R (b");
  EXPECT_TRUE(stat.is_zombie());
  EXPECT_EQ(stat.number(ProcStat::Field::parent), 7U);
  EXPECT_EQ(stat.number(ProcStat::Field::flags), 64U);
  EXPECT_EQ(stat.number(ProcStat::Field::processor), std::nullopt);
}

TEST(ProcText, ReadsThisProcessAndNothingFromOneThatIsGone) {
  const std::string text = read_file("/proc/self/stat").value_or("");
  EXPECT_EQ(ProcStat(text).number(ProcStat::Field::parent), static_cast<uint64_t>(getppid()));
  EXPECT_FALSE(ProcStat(text).is_zombie());
  EXPECT_FALSE(ProcStat("").is_zombie());
  EXPECT_EQ(ProcStat("").number(ProcStat::Field::parent), std::nullopt);
}

TEST(ProcText, FindsTheNumberAfterALabel) {
  EXPECT_EQ(number_after("Pid:\t3\nVmSize:\t  12 kB\n", "VmSize:"), 12U);
  EXPECT_EQ(number_after("Pid:\t3\n", "VmSize:"), std::nullopt);
  EXPECT_EQ(number_after("4096\n"), 4096U);
  EXPECT_EQ(number_after("max\n"), std::nullopt);
}

}  // namespace
}  // namespace jitscope
