#include "capture/sampling/cpu_ledger.h"

#include <gtest/gtest.h>

#include "capture/sampling/walk_pace.h"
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

TEST(CpuLedger, PaysTheKernelForTimeThatThePerfEventDidNotCount) {
  CpuLedger ledger(0, kMillisecond, kTick);
  Nanos kernel = 0;
  for (Nanos sample = 1; sample <= 1000; ++sample) {
    const Nanos cpu = sample * kMillisecond * 5 / 4;
    ledger.take_user(cpu);
    if (sample % 16 == 0) kernel += ledger.take_kernel(cpu, kTick);
  }
  EXPECT_NEAR(kernel, 250 * kMillisecond, kTick);
}

// Each period of user time comes with ten waits, which cost 40 µs each. Ticks see a quarter of that.
TEST(CpuLedger, PaysTheKernelForContextSwitchesThatTicksMiss) {
  CpuLedger ledger(0, kMillisecond, kTick);
  Nanos user = 0;
  Nanos kernel = 0;
  for (Nanos sample = 1; sample <= 1010; ++sample) {
    const Nanos cpu = sample * kMillisecond * 7 / 5;
    user += ledger.take_user(cpu, 10);
    ASSERT_EQ(ledger.take_kernel(cpu, kTick, false), 0U);
    if (sample % 40 == 0) kernel += ledger.take_kernel(cpu, kTick);
  }
  EXPECT_EQ(user, 1010 * kMillisecond);
  EXPECT_EQ(kernel, 400 * kMillisecond);
  EXPECT_EQ(ledger.take_unclaimed(), 4 * kMillisecond);
  EXPECT_EQ(ledger.take_unclaimed(), 0U);
}

TEST(CpuLedger, GivesUpOnATickThatNeverFindsAContextSwitch) {
  CpuLedger ledger(0, kMillisecond, kTick);
  Nanos overdue = 0;
  for (Nanos sample = 1; sample <= 1000; ++sample) {
    ASSERT_EQ(ledger.take_user(sample * kMillisecond * 7 / 5, 10), kMillisecond);
    overdue += ledger.take_overdue();
  }
  EXPECT_GE(overdue, 250 * kMillisecond);
  EXPECT_EQ(overdue + ledger.take_unclaimed(), 400 * kMillisecond);
}

// A program alternates between a shallow and a deep stack, for equal times.
TEST(CpuLedger, KeepsTheCostOfDeepWalksOutOfTheProgramsShares) {
  for (const Nanos cost : {kMillisecond / 3, kMillisecond * 4 / 5, kMillisecond * 13 / 5}) {
    for (const Nanos phase : {kMillisecond / 7, kMillisecond * 17 / 7, kMillisecond * 43 / 7}) {
      testing::Random random(cost + phase);
      CpuLedger ledger(0, kMillisecond, kTick);
      WalkPace pace;
      std::array<Nanos, 2> weights{};
      Nanos reported = 0;
      Nanos spent = 0;
      Nanos cpu = kMillisecond;
      while (cpu - spent < 40 * kSecond) {
        const Nanos signal = (cpu / kMillisecond + 1) * kMillisecond;
        if (ledger.is_due(cpu)) {
          const bool is_deep = (cpu - spent) / phase % 2 == 1;
          weights[is_deep ? 1 : 0] += ledger.take_user(cpu);
          Nanos walk = (is_deep ? cost : 10'000) * (80 + random.below(41)) / 100;
          walk += pace.padding(is_deep ? 3000 : 30, walk, kMillisecond);
          reported += ledger.take_overhead(walk);
          spent += walk;
          cpu += walk;
        }
        cpu = std::max(cpu, signal);  // A signal that came during the walk is pending at its end.
      }
      EXPECT_NEAR(reported, spent, kMillisecond);
      EXPECT_NEAR(weights[0], 20 * kSecond, kSecond) << cost << ' ' << phase;
      EXPECT_NEAR(weights[1], 20 * kSecond, kSecond) << cost << ' ' << phase;
    }
  }
}

}  // namespace
}  // namespace jitscope::capture
