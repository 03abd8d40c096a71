#include "analysis/objects/native_growth.h"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <random>

namespace jitscope::analysis::native_check {
namespace {

// One site during a run from time 0 to 1, as the sampler would see it. Sizes are in sampling intervals.
class SimulatedSite {
 public:
  static constexpr double kInterval = 512 << 10;
  static constexpr Scale kScale{kInterval, 256 << 10};
  static constexpr double kForever = 1e3;

  explicit SimulatedSite(unsigned seed) : random_(seed) {}

  double uniform() { return std::uniform_real_distribution<>()(random_); }

  // Small blocks with that total size are allocated evenly. `death` gets the time of each one's birth.
  void allocate(double total, double from, double to, const std::function<double(double)>& death) {
    constexpr double kSize = 0.001;
    for (int left = std::poisson_distribution<>(total)(random_); left > 0; --left) {
      const double born = from + (to - from) * uniform();
      add(kSize, born, death(born));
    }
  }

  void leak(double total, double from = 0, double to = 1) {
    allocate(total, from, to, [](double) { return kForever; });
  }

  // It holds `size` from the start, and each block stays for `stay` on average.
  void cache(double size, double stay) {
    const auto death = [&](double born) { return born - stay * std::log1p(-uniform()); };
    allocate(size, 0, 0, death);
    allocate(size / stay, 0, 1, death);
  }

  // A collector frees all each time it has grown to `height`.
  void sawtooth(double height, double period) {
    const double phase = uniform() * period;
    allocate(height / period, 0, 1,
             [&](double born) { return std::ceil((born + phase) / period) * period - phase; });
  }

  void add(double size, double born, double died) {
    blocks_.push_back({.time = nanos(born),
                       .died = died >= 1 ? Allocation::kNever : nanos(died),
                       .size = static_cast<uint64_t>(size * kInterval),
                       .probability = static_cast<float>(-std::expm1(-size))});
  }

  Growth judge() const {
    std::vector<const Allocation*> blocks;
    blocks.reserve(blocks_.size());
    for (const Allocation& block : blocks_) blocks.push_back(&block);
    Parts parts;
    for (size_t i = 0; i < parts.size(); ++i) parts[i] = nanos(static_cast<double>(i) / kParts);
    return judge_growth(blocks, parts, kScale);
  }

 private:
  static Nanos nanos(double time) { return static_cast<Nanos>(time * 1e9); }

  std::mt19937 random_;
  std::vector<Allocation> blocks_;
};

using Scenario = std::function<void(SimulatedSite&)>;

constexpr int kRuns = 200;
const double kVisible = SimulatedSite::kScale.least_visible_leak() / SimulatedSite::kInterval;

int alarms_in_runs(const Scenario& scenario) {
  int alarms = 0;
  for (int seed = 0; seed < kRuns; ++seed) {
    SimulatedSite site(seed);
    scenario(site);
    alarms += site.judge().is_leak ? 1 : 0;
  }
  return alarms;
}

TEST(NativeGrowth, ASteadySiteRaisesNoAlarm) {
  int alarms = 0;
  for (const double size : {3, 10, 50}) {
    for (const double stay : {0.05, 0.3, 1.0, 5.0})
      alarms += alarms_in_runs([&](auto& site) { site.cache(size, stay); });
  }
  EXPECT_LE(alarms, 12 * kRuns / 500);
  for (const double period : {0.05, 0.2, 0.35, 0.5})
    EXPECT_EQ(alarms_in_runs([&](auto& site) { site.sawtooth(100, period); }), 0) << period;
  for (const double end : {0.1, 0.4, 0.7})
    EXPECT_EQ(alarms_in_runs([&](auto& site) { site.leak(200, 0, end); }), 0) << end;
}

TEST(NativeGrowth, AFloorThatJumpsAboutIsNeitherALeakNorLateGrowth) {
  int alarms = 0;
  for (int seed = 0; seed < kRuns; ++seed) {
    SimulatedSite site(seed);
    for (int part = 0; part < 16; ++part) {
      const double start = part / 16.0 - 1e-6;
      site.allocate(200 * site.uniform(), std::max(start, 0.0), std::max(start, 0.0),
                    [&](double) { return (part + 1) / 16.0; });
    }
    const Growth growth = site.judge();
    alarms += growth.is_leak || growth.late_bytes > 0 ? 1 : 0;
  }
  EXPECT_EQ(alarms, 0);
}

TEST(NativeGrowth, FindsALeakOfTheSizeThatItRulesOut) {
  const std::vector<Scenario> backgrounds = {
      [](auto& /*site*/) {},
      [](auto& site) { site.leak(300, 0, 0.05); },
      [](auto& site) { site.allocate(500, 0, 1, [](double born) { return born + 1e-4; }); },
      [](auto& site) { site.cache(5, 0.1); },
      [](auto& site) { site.cache(50, 0.3); },
      [](auto& site) { site.sawtooth(40, 0.05); },
      [](auto& site) { site.sawtooth(40, 0.3); }};
  for (size_t i = 0; i < backgrounds.size(); ++i) {
    const int found = alarms_in_runs([&](SimulatedSite& site) {
      backgrounds[i](site);
      site.leak(kVisible + site.judge().cover / SimulatedSite::kInterval);
    });
    EXPECT_GE(found, kRuns * 19 / 20) << "background " << i;
  }
}

TEST(NativeGrowth, FindsABufferThatKeepsDoubling) {
  const auto grow = [](SimulatedSite& site) {
    const double phase = std::exp2(site.uniform());
    for (int step = -6; step < 0; ++step) {
      const double born = std::ldexp(phase, step);
      site.add(200 * born, born, 2 * born);
    }
  };
  EXPECT_EQ(alarms_in_runs(grow), kRuns);
}

TEST(NativeGrowth, NotesALeakThatStartsLate) {
  SimulatedSite site(1);
  site.leak(400, 0.6, 1);
  const Growth growth = site.judge();
  EXPECT_FALSE(growth.is_leak);
  EXPECT_NEAR(growth.late_bytes / SimulatedSite::kInterval, 337, 60);
}

}  // namespace
}  // namespace jitscope::analysis::native_check
