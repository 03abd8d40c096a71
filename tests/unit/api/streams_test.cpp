#include <thread>

#include "base/clock.h"
#include "support/api_test.h"

namespace jitscope::testing {
namespace {

using ::testing::HasSubstr;
using StreamsTest = ApiTest;

constexpr size_t kSmallBuffer = 16 << 10;
constexpr uint64_t kEvents = 30'000;  // Far more than that buffer and a chunk hold.
constexpr std::array kOutputs = {JITSCOPE_OUTPUT_RECORDING, JITSCOPE_OUTPUT_PERF_MAP,
                                 JITSCOPE_OUTPUT_JITDUMP};

jitscope_status add_nth(uint64_t n) { return add_code(0x10000 + 16 * n, 16, "a function with a name"); }

void wait_a_little() { nap(kMillisecond); }

TEST_F(StreamsTest, AreSetOnceAndOpenEachOutputByItsName) {
  const auto again = make<jitscope_streams>();
  EXPECT_EQ(jitscope_set_streams(&again), JITSCOPE_BUSY);
  for (const auto kind : kOutputs) {
    Output output(kind);
    EXPECT_EQ(jitscope_start(kind, nullptr), JITSCOPE_BUSY);
    EXPECT_EQ(output.state().running, 1);
    add_code(0x1000, 0x20, "two\nlines");
    jitscope_code_moved(0x1000, 0x2000, 0x20);
    EXPECT_EQ(output.stop(), JITSCOPE_OK);
    EXPECT_EQ(jitscope_stop(kind), JITSCOPE_NOT_RECORDING);
  }
  const std::string pid = std::to_string(getpid());
  EXPECT_EQ(streams.content("profile.jitscope").size(), state().bytes);
  EXPECT_EQ(streams.content("perf-" + pid + ".map"), "1000 20 two?lines\n2000 20 two?lines\n");
  EXPECT_TRUE(streams.content("jit-" + pid + ".dump").starts_with("DTiJ"));
}

TEST_F(StreamsTest, DropAndCountWhileStalled) {
  for (const auto kind : {JITSCOPE_OUTPUT_RECORDING, JITSCOPE_OUTPUT_PERF_MAP}) {
    streams.set({.stalled = true});
    start({.name = kind == JITSCOPE_OUTPUT_PERF_MAP ? "map" : nullptr,
           .buffer_size = kSmallBuffer,
           .when_full = JITSCOPE_WHEN_FULL_DROP,
           .flags = JITSCOPE_NO_SAMPLES},
          kind);
    uint64_t accepted = 0;
    for (uint64_t n = 0; n < kEvents; ++n) accepted += add_nth(n) == JITSCOPE_OK ? 1 : 0;
    EXPECT_LT(accepted, kEvents / 10);
    EXPECT_GE(state(kind).lost, kEvents - accepted);
    streams.set({});
    if (kind == JITSCOPE_OUTPUT_RECORDING) {
      const analysis::Profile profile = stop();
      EXPECT_EQ(profile.loads.size(), accepted);
      EXPECT_GE(counter(profile, "code").lost, kEvents - accepted);
    } else {
      ASSERT_EQ(jitscope_stop(kind), JITSCOPE_OK);
      const std::string map = streams.content("map");
      EXPECT_EQ(std::count(map.begin(), map.end(), '\n'), accepted);
      EXPECT_EQ(state(kind).lost, kEvents - accepted);
    }
  }
}

TEST_F(StreamsTest, BlockWhileStalledAndLoseNothing) {
  for (const auto kind : kOutputs) {
    streams.set({.stalled = true});
    start({.buffer_size = kSmallBuffer, .flags = JITSCOPE_NO_SAMPLES}, kind);
    std::atomic<uint64_t> accepted = 0;
    std::jthread producer([&] {
      for (uint64_t n = 0; n < kEvents; ++n) {
        accepted += add_nth(n) == JITSCOPE_OK ? 1 : 0;
        jitscope_mark("added", nullptr);
      }
    });
    nap(400 * kMillisecond);  // Longer than a brief wait.
    EXPECT_LT(accepted, kEvents / 10);
    streams.set({});
    producer.join();
    EXPECT_EQ(accepted, kEvents);
    if (kind == JITSCOPE_OUTPUT_RECORDING) {
      const analysis::Profile profile = stop();
      EXPECT_EQ(profile.loads.size(), kEvents);
      EXPECT_EQ(profile.markers.size(), kEvents);
    }
    jitscope_stop(kind);
    EXPECT_EQ(state(kind).lost, 0U);
  }
}

TEST_F(StreamsTest, EndTheirOutputWithAnErrorThatTheHostCanRead) {
  for (const auto kind : kOutputs) {
    streams.set({.open_error = EACCES});
    EXPECT_EQ(jitscope_start(kind, nullptr), JITSCOPE_SYSTEM_ERROR);
    EXPECT_EQ(errno, EACCES);
    EXPECT_THAT(state(kind).message, ::testing::MatchesRegex("cannot open prefix-.*: Permission denied"));

    // The failure must also free a thread that is waiting for room.
    streams.set({.stalled = true});
    start({.buffer_size = kSmallBuffer, .flags = JITSCOPE_NO_SAMPLES}, kind);
    std::jthread producer([] {
      for (uint64_t n = 0; n < kEvents; ++n) add_nth(n);
    });
    wait_a_little();
    streams.set({.write_error = ENOSPC});
    producer.join();
    while (state(kind).running != 0) wait_a_little();
    EXPECT_EQ(streams.open_count(), 0);
    EXPECT_THAT(state(kind).message, HasSubstr("No space left on device"));
    EXPECT_EQ(jitscope_mark("late", nullptr), JITSCOPE_NOT_RECORDING);
    EXPECT_EQ(jitscope_stop(kind), JITSCOPE_SYSTEM_ERROR);
    EXPECT_EQ(errno, ENOSPC);

    streams.set({.close_error = EIO});
    start({.flags = JITSCOPE_NO_SAMPLES}, kind);
    EXPECT_EQ(jitscope_stop(kind), JITSCOPE_SYSTEM_ERROR);
    EXPECT_EQ(state(kind).error, EIO);
  }
}

TEST_F(StreamsTest, DoNotEndOneSpanWithTheEndOfAnother) {
  streams.set({.stalled = true});
  start({.buffer_size = kSmallBuffer, .when_full = JITSCOPE_WHEN_FULL_DROP, .flags = JITSCOPE_NO_SAMPLES});
  while (streams.stalled_writes() == 0) wait_a_little();
  ASSERT_EQ(jitscope_span_begin("first", nullptr), JITSCOPE_OK);
  while (jitscope_mark("", nullptr) == JITSCOPE_OK) continue;
  ASSERT_EQ(jitscope_span_end(), JITSCOPE_LOST);
  ASSERT_EQ(jitscope_span_begin("second", nullptr), JITSCOPE_LOST);
  streams.set({});
  while (jitscope_mark("", nullptr) != JITSCOPE_OK) wait_a_little();
  jitscope_span_end();
  EXPECT_FALSE(stop().markers.at(0).duration);
}

TEST_F(StreamsTest, CarryMarkersWithGivenTimes) {
  start();
  const Nanos time = now();
  {
    const Span outer("outer");
    EXPECT_EQ(jitscope_span_at("given", "detail", time + 5, time + 3600 * kSecond), JITSCOPE_OK);
    EXPECT_EQ(jitscope_span_at("reversed", nullptr, time + 1, time), JITSCOPE_INVALID_ARGUMENT);
    EXPECT_EQ(jitscope_span_at(nullptr, nullptr, time, time), JITSCOPE_INVALID_ARGUMENT);
    EXPECT_EQ(jitscope_mark_at("moment", nullptr, time), JITSCOPE_OK);
  }
  const analysis::Profile profile = stop();
  ASSERT_EQ(profile.markers.size(), 3U);
  const auto& [outer, given, moment] = std::tie(profile.markers[0], profile.markers[1], profile.markers[2]);
  EXPECT_LE(outer.time + outer.duration.value(), profile.duration);
  EXPECT_EQ(given.time, moment.time + 5);
  EXPECT_EQ(given.duration, 3600 * kSecond - 5);
  EXPECT_LT(profile.duration, 3600 * kSecond);
}

TEST_F(StreamsTest, CarryCollectionsAndNestedSpans) {
  const Span before("from before the recording");
  start();
  jitscope_span_end();
  {
    const Span outer("request", "GET /");
    const Span inner("query");
    const Collection collection("minor", "full");
    jitscope_mark("moment", nullptr);
  }
  const analysis::Profile profile = stop();
  ASSERT_EQ(profile.markers.size(), 3U);
  const auto& [outer, inner, moment] = std::tie(profile.markers[0], profile.markers[1], profile.markers[2]);
  EXPECT_EQ(profile.texts[outer.name] + ' ' + profile.texts[outer.detail], "request GET /");
  EXPECT_LE(inner.time + inner.duration.value(), outer.time + outer.duration.value());
  EXPECT_LE(moment.time, inner.time + inner.duration.value());
  EXPECT_FALSE(moment.duration);
  EXPECT_EQ(profile.texts[profile.pauses.at(0).reason], "full");
}

}  // namespace
}  // namespace jitscope::testing
