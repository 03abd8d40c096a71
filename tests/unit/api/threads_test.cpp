// Mostly for ThreadSanitizer.

#include <thread>

#include "analysis/calls/call_summary.h"
#include "support/test_code.h"

namespace jitscope::testing {
namespace {

constexpr uint64_t kThreads = 8;

class ThreadsTest : public ApiTest {
 protected:
  // Uses all of the API but the outputs, in a region of its own.
  void use_api(uint64_t index, uint64_t round) {
    const uint64_t base = (index + 1) << 24;
    const std::string name = "function " + std::to_string(round % 7);
    jitscope_name_thread(name.c_str());
    const Span span("round");
    const Subscription subscription([this](const jitscope_code_event& /*event*/) { ++events; },
                                    round % 8 == 0);
    const Chunk chunk(reinterpret_cast<const void*>(base), 0x10000);
    const jitscope_code buffer = code_at(base + 16 * (round % 100), 16, name);
    EXPECT_EQ(jitscope_buffer_added(&buffer), JITSCOPE_OK);
    {
      const Collection collection("minor");
      EXPECT_EQ(jitscope_code_moved(buffer.start, base + 0x8000, 16), JITSCOPE_OK);
    }
    auto found = make<jitscope_buffer>();
    EXPECT_EQ(jitscope_lookup(base + 0x8000, &found), JITSCOPE_OK);
    jitscope_lookup((((index + 1) % kThreads + 1) << 24) + 0x8000, &found);
    uint32_t id = 0;
    jitscope_function_id(&buffer.function, &id);
    jitscope_wants_calls(&buffer.function);
    const Call call(id);
    run(compiled);
    state();
  }

  void SetUp() override {
    jitscope_keep_code(1);
    compiled = code.function("compiled", [&] { code.give_back(); });
  }

  TestCode code;
  uint64_t compiled = 0;
  uint64_t events = 0;  // Subscribers run one at a time.
};

TEST_F(ThreadsTest, EightAtOnceLoseNothing) {
  constexpr uint64_t kRounds = 300;
  start({.flags = JITSCOPE_CALLS_TIMELINE});
  start({}, JITSCOPE_OUTPUT_PERF_MAP);
  start({}, JITSCOPE_OUTPUT_JITDUMP);
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (uint64_t index = 0; index < kThreads; ++index) {
    threads.emplace_back([this, index] {
      for (uint64_t round = 0; round < kRounds; ++round) use_api(index, round);
    });
  }
  threads.clear();
  const analysis::Profile profile = stop();
  for (const size_t count :
       {profile.loads.size() - 1, profile.moves.size(), profile.pauses.size(), profile.markers.size(),
        profile.slices.size() / 2, analysis::summarize_calls(profile).calls / 2}) {
    EXPECT_EQ(count, kThreads * kRounds);
  }
  EXPECT_GE(events, 3 * kThreads * kRounds);
}

TEST_F(ThreadsTest, EightAtOnceWhileOutputsStartPauseAndStop) {
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (uint64_t index = 0; index < kThreads; ++index) {
    threads.emplace_back([this, index](const std::stop_token& token) {
      for (uint64_t round = 0; !token.stop_requested(); ++round) use_api(index, round);
    });
  }
  size_t moves = 0;
  for (uint32_t round = 0; round < 10; ++round) {
    start({.hz = 5000, .calls = round % 2 == 0 ? "" : nullptr});
    start({}, JITSCOPE_OUTPUT_JITDUMP);
    EXPECT_EQ(jitscope_pause(), JITSCOPE_OK);
    EXPECT_EQ(jitscope_resume(), JITSCOPE_OK);
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    EXPECT_EQ(jitscope_stop(JITSCOPE_OUTPUT_JITDUMP), JITSCOPE_OK);
    const analysis::Profile profile = stop();
    for (const analysis::CodeMove& move : profile.moves) ASSERT_TRUE(move.known);
    moves += profile.moves.size();
  }
  EXPECT_GT(moves, 0U);
}

}  // namespace
}  // namespace jitscope::testing
