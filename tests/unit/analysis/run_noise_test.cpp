#include "analysis/cpu/run_noise.h"

#include <gmock/gmock.h>

#include <random>

namespace jitscope::testing {
namespace {

using namespace analysis;

TEST(RunNoise, HasTheQuantilesOfTheTables) {
  EXPECT_NEAR(student_quantile(0.05, 1), 12.706, 0.001);
  EXPECT_NEAR(student_quantile(0.01, 2), 9.925, 0.001);
  EXPECT_NEAR(student_quantile(0.05, 3), 3.182, 0.001);
  EXPECT_NEAR(student_quantile(0.001, 8), 5.041, 0.001);
  EXPECT_NEAR(student_quantile(0.01, 19), 2.861, 0.001);
}

// A run of about 1,000 samples in 30 functions. The machine's speed, and each function's time, vary by
// `spread`. The first function, which has a quarter of the time, takes `factor` times as long.
Profile noisy_run(std::mt19937_64& random, double spread, double factor) {
  std::lognormal_distribution<double> noise(0, spread);
  const double speed = noise(random);
  Profile profile;
  profile.measure.quantum = 1;
  for (int i = 1; i <= 30; ++i) {
    const double mean = 250.0 / i * speed * noise(random) * (i == 1 ? factor : 1);
    const FrameId frame = profile.add_frame({{.name = std::to_string(i), .kind = FunctionKind::managed}});
    profile.samples.push_back(Sample{0, std::poisson_distribution<uint64_t>(mean)(random),
                                     profile.stacks.push(kEmptyStack, frame)});
  }
  return profile;
}

// The share of comparisons that show any change or, if there is one, that show it in the first row.
double alarm_rate(size_t old_runs, size_t new_runs, double spread, double factor) {
  constexpr int kTrials = 200;
  std::mt19937_64 random(old_runs * 100 + new_runs);
  int alarms = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    std::vector<Profile> runs;
    while (runs.size() < old_runs + new_runs)
      runs.push_back(noisy_run(random, spread, runs.size() < old_runs ? 1 : factor));
    const Comparison result = compare({runs, old_runs}, Compared::samples);
    const ChangeRow& first = result.rows[0];
    const bool is_alarm = factor == 1 ? first.change.is_real() || result.total.is_real()
                                      : first.change.is_real() && first.function.name == "1";
    alarms += is_alarm ? 1 : 0;
  }
  const double rate = static_cast<double>(alarms) / kTrials;
  // docs/diff.md quotes these.
  std::printf("%zu and %zu runs, spread %.2f, factor %.2f: %.3f\n", old_runs, new_runs, spread, factor, rate);
  return rate;
}

TEST(RunNoise, RaisesFewFalseAlarmsWhereSamplingErrorAloneRaisesMany) {
  EXPECT_GT(alarm_rate(1, 1, 0.15, 1), 0.5);
  for (const auto& [old_runs, new_runs] : {std::pair(2, 2), {3, 3}, {5, 5}, {5, 1}}) {
    for (const double spread : {0.02, 0.15}) EXPECT_LE(alarm_rate(old_runs, new_runs, spread, 1), 0.05);
  }
}

TEST(RunNoise, FindsWhatTwoRunsCannot) {
  EXPECT_LT(alarm_rate(1, 1, 0.02, 1.25), 0.4);
  EXPECT_GT(alarm_rate(5, 5, 0.02, 1.25), 0.9);
  EXPECT_GT(alarm_rate(5, 5, 0.15, 2), 0.85);
}

}  // namespace
}  // namespace jitscope::testing
