#include "capture/sampling/wait_ledger.h"

#include <gtest/gtest.h>

#include <array>

#include "support/random.h"

namespace jitscope::capture {
namespace {

// A program waits in one place, computes, waits in another, and computes again.
TEST(WaitLedger, GivesEachWaitItsTimeWhateverComesBeforeIt) {
  constexpr Nanos kStep = 50'000;
  constexpr Nanos kTotal = 10 * kSecond;
  testing::Random random(1);
  for (int program = 0; program < 20; ++program) {
    std::vector<size_t> cycle;  // The part that each step is in.
    for (size_t part = 0; part < 4; ++part)
      cycle.insert(cycle.end(), 1 + random.below(2 << random.below(7)), part);
    WaitLedger ledger(kMillisecond);
    std::array<Nanos, 4> truth{};
    std::array<Nanos, 4> reported{};
    for (size_t step = 0; step < kTotal / kStep;) {
      Nanos elapsed = kStep;
      while (!random.one_in(kMillisecond / kStep)) elapsed += kStep;
      const Nanos cpu_before = truth[1] + truth[3];
      size_t part = 0;
      for (Nanos time = 0; time < elapsed; time += kStep) truth[part = cycle[step++ % cycle.size()]] += kStep;
      ledger.add(elapsed, truth[1] + truth[3] - cpu_before);
      if (part % 2 == 0) reported[part] += ledger.take_wait(kMillisecond);
    }
    EXPECT_NEAR(reported[0], truth[0], 0.02 * kTotal) << program;
    EXPECT_NEAR(reported[2], truth[2], 0.02 * kTotal) << program;
    EXPECT_NEAR(reported[0] + reported[2], truth[0] + truth[2], 0.005 * kTotal) << program;
  }
}

TEST(WaitLedger, DoesNotGiveOneWaitTheTimeOfManyThatWereMissed) {
  WaitLedger ledger(kMillisecond);
  ledger.add(kSecond, 0);
  EXPECT_LE(ledger.take_wait(kMillisecond), 2 * kMillisecond);
  EXPECT_GE(ledger.take_excess(), kSecond - 40 * kMillisecond);
}

TEST(WaitLedger, DoesNotGiveAWaitTheCpuTimeBeforeALateLook) {
  WaitLedger ledger(kMillisecond);
  ledger.add(kSecond, kSecond - kMillisecond);
  EXPECT_LE(ledger.take_wait(kSecond), 15 * kMillisecond);
}

}  // namespace
}  // namespace jitscope::capture
