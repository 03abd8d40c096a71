#include "capture/cpu_ledger.h"

#include <gtest/gtest.h>

#include "support/random.h"

namespace jitscope::capture {
namespace {

constexpr Nanos kTick = 4 * kMillisecond;

TEST(CpuLedger, SplitsTimeBetweenKernelAndUserAsItWasSpent) {
  for (const uint64_t kernel_percent : {5, 30, 70}) {
    testing::Random random(kernel_percent);
    CpuLedger ledger(0, kMillisecond, kTick);
    constexpr Nanos kTotal = 20 * kSecond;
    double user = 0;
    double kernel = 0;
    for (Nanos cpu = kMillisecond; cpu <= kTotal; cpu += kMillisecond) {
      const auto in_kernel = [&] { return random.below(100) < kernel_percent; };
      if (!in_kernel()) user += static_cast<double>(ledger.take_user(cpu));
      if (cpu % kTick == 0 && in_kernel())
        kernel += static_cast<double>(ledger.take_kernel(cpu + kMillisecond / 3, kTick));
    }
    EXPECT_NEAR((user + kernel) / kTotal, 1, 0.005);
    EXPECT_NEAR(100 * kernel / kTotal, static_cast<double>(kernel_percent), 1.5);
  }
}

TEST(CpuLedger, DoesNotPayManySmallStallsToOneBriefSystemCall) {
  CpuLedger ledger(0, kMillisecond, kTick);
  Nanos user = 0;
  for (Nanos cpu = 0; cpu <= kSecond; cpu += 2 * kMillisecond) user += ledger.take_user(cpu);
  EXPECT_GE(user, kSecond - 5 * kTick);
  EXPECT_LE(ledger.take_kernel(kSecond, kTick), 2 * kTick);
}

TEST(CpuLedger, GivesAStallToTheCodeThatWasStoppedAndALongSystemCallToTheKernel) {
  constexpr Nanos kGap = 30 * kMillisecond;
  CpuLedger ledger(0, kMillisecond, kTick);
  EXPECT_EQ(ledger.take_user(kGap), kGap);
  EXPECT_EQ(ledger.take_kernel(2 * kGap, kTick), 0U);
  EXPECT_EQ(ledger.take_user(2 * kGap), kGap);
  EXPECT_EQ(ledger.take_kernel(3 * kGap, kGap - kTick), kGap);
}

}  // namespace
}  // namespace jitscope::capture
