#include "capture/cpu_ledger.h"

#include <gtest/gtest.h>

#include "support/random.h"

namespace jitscope::capture {
namespace {

TEST(CpuLedger, SplitsTimeBetweenKernelAndUserAsItWasSpent) {
  for (const uint64_t kernel_percent : {5, 30, 70}) {
    testing::Random random(kernel_percent);
    CpuLedger ledger;
    ledger.open(0);
    constexpr Nanos kTotal = 20 * kSecond;
    double user = 0;
    double kernel = 0;
    for (Nanos cpu = kMillisecond; cpu <= kTotal; cpu += kMillisecond) {
      const auto in_kernel = [&] { return random.below(100) < kernel_percent; };
      if (!in_kernel()) user += static_cast<double>(ledger.take_user(cpu, kMillisecond));
      const bool is_tick = cpu % (4 * kMillisecond) == 0;
      if (is_tick && in_kernel())
        kernel +=
            static_cast<double>(ledger.take_kernel(cpu + kMillisecond / 3, kMillisecond, 4 * kMillisecond));
    }
    EXPECT_NEAR((user + kernel) / kTotal, 1, 0.005);
    EXPECT_NEAR(100 * kernel / kTotal, static_cast<double>(kernel_percent), 1.5);
  }
}

TEST(CpuLedger, DoesNotSetTimeAsideForEver) {
  CpuLedger ledger;
  ledger.open(0);
  Nanos paid = 0;
  for (Nanos cpu = 0; cpu <= kSecond; cpu += 5 * kMillisecond) paid += ledger.take_user(cpu, kMillisecond);
  EXPECT_GE(paid, 900 * kMillisecond);
}

TEST(CpuLedger, GivesAStallToTheCodeThatWasStoppedAndALongSystemCallToTheKernel) {
  constexpr Nanos kGap = 30 * kMillisecond;
  constexpr Nanos kTick = 4 * kMillisecond;
  CpuLedger ledger;
  ledger.open(0);
  EXPECT_EQ(ledger.take_user(kGap, kMillisecond), kGap);
  EXPECT_EQ(ledger.take_kernel(2 * kGap, kMillisecond, kTick), 0U);
  EXPECT_EQ(ledger.take_user(2 * kGap, kMillisecond), kGap);
  EXPECT_EQ(ledger.take_kernel(3 * kGap, kMillisecond, kGap - kTick), kGap);
}

}  // namespace
}  // namespace jitscope::capture
