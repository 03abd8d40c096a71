#include "analysis/events/stalls.h"

#include <gmock/gmock.h>

#include "support/random.h"

namespace jitscope::testing {
namespace {

using namespace analysis;

constexpr Nanos kMicros = 1000;

// Plays an event loop, and samples each millisecond of its CPU time.
class SimulatedLoop {
 public:
  explicit SimulatedLoop(uint64_t seed) : random_(seed), until_sample_(1 + random_.below(kMillisecond)) {
    profile.processes.push_back({.identity = {.pid = 1, .runtime = "node"}});
    profile.threads.push_back({0, 1, "main"});
  }

  Profile profile;
  bool is_crowded = false;
  std::string dispatch_tier = "interpreter";

  // A callback of about `length`, with 0.1 ms in Node before it, on average. Returns when the callback began.
  Nanos turn(const std::string& name, Nanos length) {
    run(stack_of({"uv_run", "node::RunTimers"}), random_.below(200 * kMicros));
    const Nanos start = profile.duration;
    callback(name, length + random_.below(length / 50));
    return start;
  }

  void callback(const std::string& name, Nanos length) {
    const FrameId dispatch =
        profile.add_frame({.function = {"processTimers", "node:internal/timers", 1, 0, FunctionKind::managed},
                           .tier = dispatch_tier});
    StackId stack = profile.stacks.push(stack_of({"uv_run", "node::RunTimers"}), dispatch);
    for (const std::string& each : {std::string("handle"), name})
      stack = profile.stacks.push(stack, profile.add_frame({{each, "/app.js", 1, 0, FunctionKind::managed}}));
    run(stack, length);
  }

  void idle(Nanos length) {
    profile.duration += length;
    if (profile.session.wall)
      profile.samples.push_back(
          Sample{profile.duration, length, stack_of({"uv_run", "epoll_pwait"}), 0, Activity::waiting});
  }

  std::string name_of(const Stall& stall) const { return profile.functions[stall.stack.front()].name; }

 private:
  StackId stack_of(const std::vector<std::string>& names) {
    StackId stack = kEmptyStack;
    for (const std::string& name : names)
      stack = profile.stacks.push(stack, profile.add_frame({{.name = name, .kind = FunctionKind::native}}));
    return stack;
  }

  void run(StackId stack, Nanos length) {
    for (; length >= until_sample_; length -= std::exchange(until_sample_, kMillisecond)) {
      profile.duration += until_sample_;
      profile.samples.push_back(Sample{profile.duration, kMillisecond, stack});
      if (is_crowded && random_.one_in(3)) profile.duration += (1 + random_.below(4)) * 4 * kMillisecond;
    }
    until_sample_ -= length;
    profile.duration += length;
  }

  Random random_;
  Nanos until_sample_;
};

constexpr uint64_t kSeeds = 20;

TEST(Stalls, AreNotMadeOfShortTurnsBackToBackOrOfIdleTime) {
  for (const Nanos length : {300 * kMicros, 2 * kMillisecond, 5 * kMillisecond}) {
    for (const Nanos pause : {Nanos{0}, kMillisecond, 10 * kMillisecond, 100 * kMillisecond}) {
      size_t false_stalls = 0;
      for (uint64_t seed = 0; seed < kSeeds; ++seed) {
        SimulatedLoop loop(seed);
        loop.profile.session.wall = seed % 2 == 1;
        for (int i = 0; i < 500; ++i) {
          loop.turn("quick", length);
          if (pause > 0) loop.idle(pause);
        }
        const EventLoops found = find_stalls(loop.profile);
        false_stalls += found.stalls.size();
        const double busy = static_cast<double>(length) * 1.01 + 100 * kMicros;
        EXPECT_NEAR(found.loops.at(0).utilization(0, loop.profile.duration),
                    busy / (busy + static_cast<double>(pause)), 0.05)
            << length << ' ' << pause << ' ' << seed;
      }
      EXPECT_LE(false_stalls, 1) << length << ' ' << pause;
    }
  }
}

TEST(Stalls, StandOutOnABusyLoop) {
  // The second is the same function as the short turns, as when a request has a large body.
  for (const auto& [name, length] : {std::pair("slow", 5 * kMillisecond), {"quick", 300 * kMicros}}) {
    for (uint64_t seed = 0; seed < kSeeds; ++seed) {
      SimulatedLoop loop(seed);
      for (int i = 0; i < 1000; ++i)
        loop.turn(i % 250 == 100 ? name : "quick", i % 250 == 100 ? 150 * kMillisecond : length);
      const EventLoops found = find_stalls(loop.profile);
      ASSERT_EQ(found.stalls.size(), 4) << name << seed;
      for (const Stall& stall : found.stalls) {
        EXPECT_EQ(loop.name_of(stall), name);
        EXPECT_NEAR(static_cast<double>(stall.duration) / kMillisecond, 155, 20) << name << seed;
      }
    }
  }
}

TEST(Stalls, StayApartAcrossIdleTimeAndWholeOnACrowdedCpu) {
  for (uint64_t seed = 0; seed < kSeeds; ++seed) {
    SimulatedLoop loop(seed);
    loop.is_crowded = seed % 2 == 1;
    std::vector<std::pair<Nanos, Nanos>> truth;
    for (int i = 0; i < 5; ++i) {
      const Nanos start = loop.turn("slow", 100 * kMillisecond);
      truth.emplace_back(start, loop.profile.duration - start);
      loop.idle((loop.is_crowded ? 100 : 10) * kMillisecond);
    }
    std::vector<Stall> stalls = find_stalls(loop.profile).stalls;
    std::sort(stalls.begin(), stalls.end(), [](const Stall& a, const Stall& b) { return a.time < b.time; });
    ASSERT_EQ(stalls.size(), truth.size()) << seed;
    for (size_t i = 0; i < stalls.size(); ++i) {
      const double slack = (loop.is_crowded ? 18 : 2) * kMillisecond;
      EXPECT_NEAR(stalls[i].time, truth[i].first, slack);
      EXPECT_NEAR(stalls[i].duration, truth[i].second, slack);
      EXPECT_NEAR(stalls[i].duration - stalls[i].off_cpu, 101 * kMillisecond, 3 * kMillisecond);
    }
  }
}

TEST(Stalls, DoNotSpanAChangeOfTierInNodesOwnCaller) {
  for (const bool changes : {false, true}) {
    SimulatedLoop loop(1);
    for (int i = 0; i < 100; ++i) {
      if (changes && i == 30) loop.dispatch_tier = "baseline";
      loop.callback("work", kMillisecond);
    }
    EXPECT_EQ(find_stalls(loop.profile).stalls.size(), changes ? 0 : 1);
  }
}

TEST(Stalls, KeepTheUnsampledEndOfACollection) {
  SimulatedLoop loop(1);
  const Nanos start = loop.turn("collect", 30 * kMillisecond);
  loop.profile.pauses.push_back({start, 130 * kMillisecond});
  loop.idle(400 * kMillisecond);
  loop.turn("quick", 2 * kMillisecond);
  const std::vector<Stall> stalls = find_stalls(loop.profile).stalls;
  ASSERT_EQ(stalls.size(), 1);
  EXPECT_EQ(loop.name_of(stalls[0]), "collect");
  EXPECT_NEAR(stalls[0].duration, 130 * kMillisecond, kMillisecond);
  EXPECT_NEAR(stalls[0].gc, 130 * kMillisecond, kMillisecond);
}

TEST(Stalls, SayWhenLongTurnsCannotBeToldApart) {
  SimulatedLoop loop(1);
  for (int i = 0; i < 200; ++i) loop.turn("slow", 50 * kMillisecond);
  const EventLoops found = find_stalls(loop.profile);
  EXPECT_THAT(found.stalls, ::testing::IsEmpty());
  EXPECT_EQ(loop.name_of(found.unresolved.at(0)), "slow");
}

}  // namespace
}  // namespace jitscope::testing
