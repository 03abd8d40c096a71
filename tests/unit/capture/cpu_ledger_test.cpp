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
        kernel += static_cast<double>(ledger.take_kernel(cpu + kMillisecond / 3, kMillisecond));
    }
    EXPECT_NEAR((user + kernel) / kTotal, 1, 0.005);
    EXPECT_NEAR(100 * kernel / kTotal, static_cast<double>(kernel_percent), 1.5);
  }
}

TEST(CpuLedger, DoesNotSetTimeAsideForEver) {
  CpuLedger ledger;
  ledger.open(0);
  EXPECT_EQ(ledger.take_user(kSecond, kMillisecond), kSecond);
}

}  // namespace
}  // namespace jitscope::capture
