#include <gtest/gtest.h>

#include "capture/transport/call_table.h"
#include "support/random.h"

namespace jitscope::capture {
namespace {

TEST(Durations, PutsEachDurationInANarrowBucketThatHoldsIt) {
  testing::Random random(1);
  for (int i = 0; i < 100'000; ++i) {
    const Ticks duration = random.any() >> (1 + random.below(63));
    const size_t bucket = Durations::bucket_of(duration);
    ASSERT_LT(bucket, Durations::kBuckets);
    ASSERT_LE(Durations::start_of(bucket), duration);
    if (bucket + 1 == Durations::kBuckets) continue;
    ASSERT_LT(duration, Durations::start_of(bucket + 1));
    ASSERT_LE(Durations::start_of(bucket + 1) - Durations::start_of(bucket), duration / 4 + 4);
  }
}

}  // namespace
}  // namespace jitscope::capture
