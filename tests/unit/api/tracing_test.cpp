#include <execinfo.h>
#include <sys/mman.h>
#include <ucontext.h>

#include <csetjmp>
#include <thread>

#include "analysis/calls/call_summary.h"
#include "arch/machine.h"
#include "base/clock.h"
#include "support/random.h"
#include "support/test_code.h"

namespace jitscope::testing {
namespace {

using Edges = std::map<std::string, uint64_t>;  // Calls by "caller>callee".

struct Traced {
  explicit Traced(analysis::Profile loaded)
      : profile(std::move(loaded)), repairs(analysis::total_repairs(profile)) {
    for (const analysis::CallRow& row : analysis::summarize_calls(profile).rows) {
      const std::string& name = profile.functions[row.function].name;
      rows[name] = row;
      for (const analysis::CallLink& link : row.callers) {
        edges[(link.function ? profile.functions[*link.function].name : "") + '>' + name] = link.calls;
      }
    }
  }

  analysis::Profile profile;
  format::CallRepairs repairs;
  std::map<std::string, analysis::CallRow> rows;
  Edges edges;
};

class TracingTest : public ApiTest {
 protected:
  static void trace(uint32_t flags = 0, const char* globs = nullptr) {
    start({.flags = JITSCOPE_NO_SAMPLES | JITSCOPE_CALLS | flags, .calls = globs});
  }

  static uint32_t id_of(std::string_view name) {
    const jitscope_function function{text(name)};
    uint32_t id = 0;
    EXPECT_EQ(jitscope_function_id(&function, &id), JITSCOPE_OK);
    return id;
  }

  // A function that does nothing but call `body`.
  uint64_t wrap(std::string_view name, uint64_t body) {
    return code.function(name, [&] {
      code.call_aligned(body);
      code.give_back();
    });
  }
  uint64_t wrap(std::string_view name, void (*body)()) {
    return wrap(name, reinterpret_cast<uint64_t>(body));
  }

  // Calls itself until its argument is 0, then `bottom`, and returns its argument.
  uint64_t add_recursion(void (*bottom)()) {
    return code.function("down", [&] {
      const uint64_t self = code.here() - JITSCOPE_ENTRY_SITE_SIZE;
      TestCode::Label deeper;
      code.jump_unless_argument_is_zero(deeper);
      code.call_aligned(reinterpret_cast<uint64_t>(bottom));
      code.set_result(0);
      code.give_back();
      code.bind(deeper);
      code.enter_frame();
      code.decrement_argument();
      code.call_near(self);
      code.add_to_result(1);
      code.leave_frame();
      code.give_back();
    });
  }

  TestCode code{1 << 20};
};

TEST_F(TracingTest, KeepsAllRegistersOnEveryPath) {
  for (const uint32_t flags : {0U, JITSCOPE_CALLS_TIMELINE, JITSCOPE_CALLS_SYSTEM_CLOCK}) {
    trace(flags);
    expect_registers_kept();
    EXPECT_EQ(Traced(stop()).edges, (Edges{{">callee", 2 * TestCode::variants().size()}}));
  }
}

TEST_F(TracingTest, CountsTheTimeOfRecursionOnceOnEitherClock) {
  for (const uint32_t flags : {0U, JITSCOPE_CALLS_SYSTEM_CLOCK}) {
    trace(flags);
    static uint64_t sleeper = 0;
    sleeper = wrap("sleeper", [] { nap(20 * kMillisecond); });
    const uint64_t down = add_recursion([] { run(sleeper); });
    const Nanos before = now();
    EXPECT_EQ(run(down, 1000L), 1000U);
    const Nanos elapsed = now() - before;

    const Traced traced(stop());
    EXPECT_EQ(traced.edges, (Edges{{">down", 1}, {"down>down", 1000}, {"down>sleeper", 1}}));
    EXPECT_EQ(traced.repairs, format::CallRepairs());
    const analysis::CallRow& row = traced.rows.at("down");
    EXPECT_GE(traced.rows.at("sleeper").self, 20 * kMillisecond * 999 / 1000);
    EXPECT_LE(row.total, elapsed + elapsed / 1000);
    EXPECT_NEAR(row.total, row.self + traced.rows.at("sleeper").self, 1000);
    if (flags != 0) {
      EXPECT_EQ(traced.profile.processes[0].tracing->clock, format::CallClock::system);
    }
  }
}

TEST_F(TracingTest, FollowsALoopOfTailCallsWithoutGrowing) {
  trace();
  TestCode::Label pong;
  const uint64_t ping = code.function("ping", [&] {
    code.decrement_argument();
    code.jump_unless_argument_is_zero(pong);
    code.set_result(42);
    code.give_back();
  });
  code.bind(pong);
  code.function("pong", [&] { code.jump_near(ping); });
  EXPECT_EQ(run(wrap("outer", ping), 600'000L), 42U);
  const Traced traced(stop());
  EXPECT_EQ(traced.edges,
            (Edges{{">outer", 1}, {"outer>ping", 1}, {"ping>pong", 599'999}, {"pong>ping", 599'999}}));
  EXPECT_EQ(traced.repairs, format::CallRepairs());
}

TEST_F(TracingTest, FollowsAFunctionThatPopsItsArguments) {
  trace();
  const uint64_t callee = code.function("callee", [&] { code.give_back(16); });
  run(code.function("caller", [&] {
    code.enter_frame();
    for (int i = 0; i < 2; ++i) {
      code.push_bytes(16);
      code.call_near(callee);
    }
    code.leave_frame();
    code.give_back();
  }));
  const Traced traced(stop());
  EXPECT_EQ(traced.edges, (Edges{{">caller", 1}, {"caller>callee", 2}}));
  EXPECT_EQ(traced.repairs, format::CallRepairs());
}

std::jmp_buf landing;
uint64_t jumper;
uint64_t after;

// It writes over the skipped frames; a sanitizer would leave gaps.
__attribute__((noinline, no_sanitize("address"))) void call_from_deep_stack() {
  std::array<volatile char, 8192> filler;
  for (volatile char& byte : filler) byte = 0;
  run(after);
  filler[0] = 1;
}

TEST_F(TracingTest, EndsTheCallsThatALongjmpSkips) {
  using Sequel = void (*)();
  static Sequel sequel = nullptr;
  const std::array<Sequel, 3> sequels = {[] { run(after); }, call_from_deep_stack,
                                         [] {
                                           jitscope_unwound();
                                           nap(100 * kMillisecond);
                                           run(after);
                                         }};
  for (const Sequel each : sequels) {
    sequel = each;
    trace();
    jumper = add_recursion([] { std::longjmp(landing, 1); });
    after = wrap("after", [] {});
    run(wrap("catcher", [] {
      if (setjmp(landing) == 0) run(jumper, 4L);
      sequel();
    }));
    const Traced traced(stop());
    EXPECT_EQ(traced.edges,
              (Edges{{">catcher", 1}, {"catcher>down", 1}, {"down>down", 4}, {"catcher>after", 1}}));
    EXPECT_EQ(traced.repairs, (format::CallRepairs{.unwound = 5}));
    if (each == sequels[2]) {
      EXPECT_GE(traced.rows.at("catcher").self, 99 * kMillisecond);
    }
  }
}

// Compiled functions have unwind tables, so exceptions can pass through them.
#define WITH_SITE __attribute__((noinline, used, aligned(16), patchable_function_entry(SITE_NOPS)))

int destroyed = 0;
int frames_seen = 0;

WITH_SITE void thrower(int depth) {
  const std::shared_ptr<void> guard(nullptr, [](void* /*nothing*/) { ++destroyed; });
  if (depth > 0) return thrower(depth - 1);
  std::array<void*, 100> frames{};
  frames_seen = backtrace(frames.data(), frames.size());
  if (depth == 0) throw std::runtime_error("thrown");
}

WITH_SITE void catcher(int depth) {
  EXPECT_THROW(thrower(depth), std::runtime_error);
  nap(20 * kMillisecond);
}

template <class Function>
void switch_on(Function* function, std::string_view name) {
  const auto address = reinterpret_cast<uint64_t>(function);
  ASSERT_EQ(mprotect(reinterpret_cast<void*>(address - address % page_size()),
                     address % page_size() + JITSCOPE_ENTRY_SITE_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC),
            0);
  ASSERT_EQ(jitscope_set_entry_site(reinterpret_cast<void*>(address), 1), JITSCOPE_OK);
  add_code(address, JITSCOPE_ENTRY_SITE_SIZE, name);
}

TEST_F(TracingTest, LetsExceptionsAndBacktracesThrough) {
  catcher(3);
  const int untraced_frames = frames_seen;
  destroyed = 0;
  trace();
  switch_on(thrower, "thrower");
  switch_on(catcher, "catcher");
  for (int i = 0; i < 2; ++i) catcher(3);
  EXPECT_EQ(destroyed, 8);
  EXPECT_EQ(frames_seen, untraced_frames + 5);  // One for each thunk.
  const Traced traced(stop());
  EXPECT_EQ(traced.edges, (Edges{{">catcher", 2}, {"catcher>thrower", 2}, {"thrower>thrower", 6}}));
  EXPECT_EQ(traced.repairs, format::CallRepairs());
  EXPECT_GE(traced.rows.at("catcher").self, 39 * kMillisecond);
}

TEST_F(TracingTest, ReturnsIntoCodeThatMovedWhileItWasOnTheStackEvenAfterTheTrace) {
  static uint64_t place = 0;
  static uint64_t size = 0;
  static bool stops_first = false;
  for (const bool stops : {false, true}) {
    stops_first = stops;
    trace();
    static uint64_t mover = 0;
    mover = wrap("mover", [] {
      if (stops_first) jitscope_stop(JITSCOPE_OUTPUT_RECORDING);
      std::memcpy(reinterpret_cast<void*>(place + 4096), reinterpret_cast<void*>(place), size);
      std::memset(reinterpret_cast<void*>(place), 0xcc, size);
      __builtin___clear_cache(reinterpret_cast<char*>(place), reinterpret_cast<char*>(place + 4096 + size));
      ASSERT_EQ(jitscope_is_recording(), 1);
      jitscope_code_moved(place, place + 4096, size);
      place += 4096;
    });
    place = code.function("moving", [&] {
      code.call_aligned(mover);
      code.set_result(7);
      code.give_back();
    });
    size = code.here() - place;
    for (int i = 0; i < (stops ? 1 : 3); ++i) EXPECT_EQ(run(place), 7U);
    if (stops) continue;
    const Traced traced(stop());
    EXPECT_EQ(traced.edges, (Edges{{">moving", 3}, {"moving>mover", 3}}));
    EXPECT_EQ(traced.repairs, format::CallRepairs());
  }
}

TEST_F(TracingTest, TellsApartFunctionsThatHadOneAddress) {
  trace();
  const uint64_t function = wrap("first", [] {});
  const uint64_t size = code.here() - function;
  for (int i = 0; i < 10; ++i) {
    if (i == 2) add_code(function, size, "second");
    if (i == 5) jitscope_code_removed(function, size);
    if (i == 9) add_code(function, size, "first");
    run(function);
  }
  EXPECT_EQ(Traced(stop()).edges, (Edges{{">first", 3}, {">second", 3}, {">[unknown]", 4}}));
}

TEST_F(TracingTest, StaysExactInItsCountsAcrossFibers) {
  static ucontext_t main_context;
  static ucontext_t fiber;
  static uint64_t on_fiber = 0;
  trace();
  on_fiber = wrap("on fiber", [] { swapcontext(&fiber, &main_context); });
  std::vector<char> stack(1 << 18);
  getcontext(&fiber);
  fiber.uc_stack = {.ss_sp = stack.data(), .ss_size = stack.size()};
  fiber.uc_link = &main_context;
  makecontext(
      &fiber,
      [] {
        for (int i = 0; i < 10; ++i) run(on_fiber);
      },
      0);
  const uint64_t resume = wrap("resume", [] { swapcontext(&main_context, &fiber); });
  for (int i = 0; i < 11; ++i) run(resume);
  const Traced traced(stop());
  EXPECT_EQ(traced.edges, (Edges{{">resume", 11}, {"resume>on fiber", 10}}));
  EXPECT_EQ(traced.repairs, (format::CallRepairs{.unwound = 10, .unmatched = 10}));
}

TEST_F(TracingTest, CountsCallsWhenThereAreMoreSitesThanThunks) {
  constexpr uint64_t kSites = 40'000;
  trace();
  const uint64_t leaf = code.function("leaf", [&] { code.give_back(); });
  run(code.function("many", [&] {
    code.enter_frame();
    for (uint64_t i = 0; i < kSites; ++i) code.call_near(leaf);
    code.leave_frame();
    code.give_back();
  }));
  const Traced traced(stop());
  EXPECT_EQ(traced.edges, (Edges{{">many", 1}, {"many>leaf", kSites}}));
  EXPECT_GT(traced.repairs.untimed, kSites - 32768);
}

TEST_F(TracingTest, AgreesWithAModelOnEntersAndLeavesThatDoNotPair) {
  const std::array<std::string, 5> names = {"a", "b", "c", "d", "skipped"};
  for (uint64_t seed = 0; seed < 6; ++seed) {
    Random random(seed);
    const bool has_timeline = seed % 2 == 0;
    trace(has_timeline ? JITSCOPE_CALLS_TIMELINE : 0, "!skip*");
    std::vector<std::string> stack;
    std::vector<std::pair<std::string, size_t>> calls;  // With their depth.
    Edges edges;
    format::CallRepairs repairs;
    for (int step = 0; step < 3000; ++step) {
      const bool enters = step == 0 || random.one_in(2);
      const std::string name =
          enters || stack.empty() || random.one_in(8) ? names[random.below(names.size())] : stack.back();
      (enters ? jitscope_enter : jitscope_leave)(id_of(name));
      const auto open = std::find(stack.rbegin(), stack.rend(), name);
      if (name == "skipped") continue;
      if (enters) {
        ++edges[(stack.empty() ? "" : stack.back()) + '>' + name];
        calls.emplace_back(name, stack.size());
        stack.push_back(name);
      } else if (open != stack.rend()) {
        repairs.unwound += open - stack.rbegin();
        stack.erase(std::prev(open.base()), stack.end());
      } else {
        ++repairs.unmatched;
      }
    }
    const Traced traced(stop());
    EXPECT_EQ(traced.edges, edges);
    EXPECT_EQ(traced.repairs, repairs);

    std::vector<std::pair<std::string, size_t>> slices;
    std::vector<Nanos> ends;  // Of the enclosing slices.
    for (const analysis::CallSlice& slice : traced.profile.slices) {
      slices.emplace_back(traced.profile.functions[slice.function].name, slice.depth);
      for (; ends.size() > slice.depth; ends.pop_back()) ASSERT_LE(ends.back(), slice.time);
      ASSERT_TRUE(ends.empty() || slice.time + slice.duration <= ends.back());
      ends.push_back(slice.time + slice.duration);
    }
    EXPECT_EQ(slices, has_timeline ? calls : decltype(calls)());
  }
}

TEST_F(TracingTest, MixesInterpretedAndCompiledCallsOfOneFunction) {
  static uint64_t compiled = 0;
  trace();
  compiled = wrap("both", [] { const Call call(id_of("inner")); });
  for (int i = 0; i < 3; ++i) {
    const Call call(id_of("both"));
    run(compiled);
  }
  for (const uint32_t bad : {0U, 999'999U, UINT32_MAX}) const Call call(bad);
  const Traced traced(stop());
  EXPECT_EQ(traced.edges, (Edges{{">both", 3}, {"both>both", 3}, {"both>inner", 3}}));
  EXPECT_EQ(traced.repairs, format::CallRepairs());
}

TEST_F(TracingTest, PutsTheTimelineOnTheSamplersClock) {
  trace(JITSCOPE_CALLS_TIMELINE);
  const Nanos before = now();
  run(wrap("sleeper", [] { nap(30 * kMillisecond); }));
  const Nanos end = now();
  const analysis::Profile profile = stop();
  ASSERT_EQ(profile.slices.size(), 1U);
  constexpr Nanos kError = 50'000;
  EXPECT_GE(profile.session.time + profile.slices[0].time + kError, before);
  EXPECT_LE(profile.session.time + profile.slices[0].time + profile.slices[0].duration, end + kError);
  EXPECT_GE(profile.slices[0].duration + kError, 30 * kMillisecond);
}

TEST_F(TracingTest, WaitsOrCountsTheLossWhenTheTimelineIsFull) {
  constexpr uint64_t kCalls = 600'000;  // Their events do not fit.
  const uint32_t id = id_of("brief");
  for (const auto when_full : {JITSCOPE_WHEN_FULL_BLOCK, JITSCOPE_WHEN_FULL_DROP}) {
    streams.set({.stalled = true});
    start({.when_full = when_full, .flags = JITSCOPE_NO_SAMPLES | JITSCOPE_CALLS_TIMELINE});
    while (streams.stalled_writes() == 0) nap(kMillisecond);
    std::atomic<uint64_t> calls = 0;
    std::jthread thread([&] {
      for (; calls < kCalls; ++calls) const Call call(id);
    });
    while (calls < (when_full == JITSCOPE_WHEN_FULL_DROP ? kCalls : 1U << 19)) nap(kMillisecond);
    streams.set({});
    thread.join();
    const Traced traced(stop());
    const format::Counter events = counter(traced.profile, "call_events");
    EXPECT_EQ(traced.edges, (Edges{{">brief", kCalls}}));
    EXPECT_EQ(events.produced, 2 * kCalls);
    EXPECT_EQ(events.written, when_full == JITSCOPE_WHEN_FULL_DROP ? 1U << 20 : 2 * kCalls);
    EXPECT_EQ(traced.profile.slices.size(), events.written / 2);
  }
}

TEST_F(TracingTest, LeavesOutAPauseAndTimesACallThatIsStillOpen) {
  trace(JITSCOPE_START_PAUSED);
  const uint64_t inner = wrap("inner", [] {});
  jitscope_enter(id_of("open"));
  run(inner);
  nap(50 * kMillisecond);
  const Nanos before = now();
  ASSERT_EQ(jitscope_resume(), JITSCOPE_OK);
  run(inner);
  nap(10 * kMillisecond);
  ASSERT_EQ(jitscope_pause(), JITSCOPE_OK);
  const Nanos elapsed = now() - before;
  run(inner);
  nap(50 * kMillisecond);
  const Traced traced(stop());
  EXPECT_EQ(traced.edges, (Edges{{">open", 0}, {"open>inner", 1}}));
  EXPECT_GE(traced.rows.at("open").total, 10 * kMillisecond * 999 / 1000);
  EXPECT_LE(traced.rows.at("open").total, elapsed + elapsed / 1000);
}

TEST_F(TracingTest, CountsAResumedCallOnceAndGivesPercentilesOfItsStretches) {
  trace();
  const uint32_t id = id_of("resumed");
  for (int i = 0; i < 20; ++i) {
    (i == 0 ? jitscope_enter : jitscope_reenter)(id);
    { const Call call(id_of("inner")); }
    if (i % 5 == 0) nap((i == 10 ? 40 : 10) * kMillisecond);
    jitscope_leave(id);
  }
  const Traced traced(stop());
  EXPECT_EQ(traced.edges, (Edges{{">resumed", 1}, {"resumed>inner", 20}}));
  EXPECT_EQ(traced.repairs, format::CallRepairs());
  const analysis::CallRow& row = traced.rows.at("resumed");
  EXPECT_LT(row.times->p50, 8 * kMillisecond);
  EXPECT_GE(row.times->p90, 8 * kMillisecond);
  EXPECT_GE(row.times->longest, 39 * kMillisecond);
  EXPECT_LE(row.times->longest + 29 * kMillisecond, row.total);
  EXPECT_GT(row.times->p99, row.times->longest * 7 / 8);
}

TEST_F(TracingTest, TakesItsOwnCostOffClosedAndOpenCalls) {
  constexpr uint64_t kCalls = 200'000;
  trace();
  const uint32_t empty = id_of("empty");
  const Nanos before = now();
  jitscope_enter(id_of("open"));
  for (uint64_t i = 0; i < kCalls; ++i) const Call call(empty);
  ASSERT_EQ(jitscope_pause(), JITSCOPE_OK);
  const Nanos elapsed = now() - before;
  const Traced traced(stop());
  const Nanos cost = traced.profile.processes[0].tracing->cost;
  EXPECT_GT(cost, 0U);
  // The machine may have been slower while the cost was measured, and no more can come off than was there.
  EXPECT_LE(traced.rows.at("open").total + kCalls * cost / 4, elapsed);
  EXPECT_NEAR(traced.rows.at("open").total, traced.rows.at("open").self + traced.rows.at("empty").total,
              1000);
}

TEST_F(TracingTest, CountsWhatItLosesWhenThereAreTooManyPairs) {
  trace();
  std::vector<uint32_t> ids(1100);
  for (size_t i = 0; i < ids.size(); ++i) ids[i] = id_of(std::to_string(i));
  for (const uint32_t caller : ids) {
    const Call outer(caller);
    for (const uint32_t callee : ids) const Call inner(callee);
  }
  const format::Counter calls = counter(stop(), "calls");
  EXPECT_GT(calls.lost, 0U);
  EXPECT_EQ(calls.written + calls.lost, ids.size() * (ids.size() + 1));
}

TEST_F(TracingTest, KeepsTheCallsOfThreadsThatHaveEnded) {
  trace();
  const uint64_t down = add_recursion([] {});
  for (int i = 0; i < 200; ++i) {
    std::jthread([&] {
      jitscope_enter(id_of("never left"));
      run(down, 5L);
    }).join();
  }
  const Traced traced(stop());
  EXPECT_EQ(traced.edges, (Edges{{">never left", 200}, {"never left>down", 200}, {"down>down", 1000}}));
  EXPECT_EQ(traced.repairs, (format::CallRepairs{.unwound = 200}));
}

TEST_F(TracingTest, NamesCodeThatWasKeptFromBeforeAndSaysWhichSitesItWants) {
  const jitscope_function wanted{text("wanted")};
  const jitscope_function other{text("other")};
  jitscope_keep_code(1);
  const uint64_t outer = wrap("wanted too", wrap("other", wrap("wanted", [] {})));
  EXPECT_EQ(jitscope_wants_calls(nullptr), 0);
  trace(0, "wanted*");
  EXPECT_EQ(jitscope_wants_calls(&wanted), 1);
  EXPECT_EQ(jitscope_wants_calls(&other), 0);
  for (int i = 0; i < 2; ++i) run(outer);
  EXPECT_EQ(Traced(stop()).edges, (Edges{{">wanted too", 2}, {"wanted too>wanted", 2}}));
  EXPECT_EQ(jitscope_wants_calls(&wanted), 0);
}

}  // namespace
}  // namespace jitscope::testing
