#include <csignal>
#include <thread>

#include "analysis/events/jit_summary.h"
#include "support/api_test.h"
#include "support/random.h"

namespace jitscope::testing {
namespace {

using ::testing::ElementsAre;
using CodeTest = ApiTest;

const void* pointer(uint64_t address) { return reinterpret_cast<const void*>(address); }

std::string name_at(uint64_t address, size_t capacity = 64) {
  std::string name(capacity, '?');
  jitscope_buffer buffer{sizeof buffer, name.data(), name.size()};
  return jitscope_lookup(address, &buffer) == JITSCOPE_OK ? name.substr(0, name.find('\0')) : "none";
}

jitscope_status add_buffer(uint64_t start, uint64_t size, jitscope_code_kind kind,
                           std::string_view name = "") {
  jitscope_code code = code_at(start, size, name);
  code.kind = kind;
  code.user_data = reinterpret_cast<void*>(start + 1);
  return jitscope_buffer_added(&code);
}

TEST_F(CodeTest, FindsTypedBuffersThatCameInAnyOrderUntilTheirChunkGoes) {
  jitscope_keep_code(1);
  std::optional<Chunk> chunk(std::in_place, pointer(0x10000), 0x1000);
  EXPECT_EQ(add_buffer(0x10f00, 0x100, JITSCOPE_CODE_UNKNOWN), JITSCOPE_OK);
  EXPECT_EQ(add_buffer(0x10000, 0x100, JITSCOPE_CODE_FUNCTION, "größe"), JITSCOPE_OK);
  EXPECT_EQ(add_buffer(0x10800, 0x10, JITSCOPE_CODE_TRAMPOLINE), JITSCOPE_OK);
  EXPECT_EQ(add_buffer(0x10400, 0x10, JITSCOPE_CODE_STUB), JITSCOPE_OK);
  EXPECT_EQ(add_buffer(0x10ff0, 0x20, JITSCOPE_CODE_STUB), JITSCOPE_NOT_FOUND);
  EXPECT_EQ(add_buffer(0x20000, 0x20, JITSCOPE_CODE_STUB), JITSCOPE_NOT_FOUND);
  EXPECT_THAT((std::array{name_at(0x100ff), name_at(0x10100), name_at(0x10400), name_at(0x10fff),
                          name_at(0x10000, 4)}),
              ElementsAre("größe", "none", "[stub]", "[generated code]", "gr"));

  EXPECT_EQ(jitscope_code_moved(0x10800, 0x10900, 0x10), JITSCOPE_OK);
  auto buffer = make<jitscope_buffer>();
  ASSERT_EQ(jitscope_lookup(0x10905, &buffer), JITSCOPE_OK);
  EXPECT_EQ(std::tuple(buffer.start, buffer.size, buffer.kind, buffer.user_data),
            std::tuple(0x10900U, 0x10U, JITSCOPE_CODE_TRAMPOLINE, pointer(0x10801)));
  std::pair<uint64_t, uint64_t> found;
  ASSERT_EQ(jitscope_lookup_chunk(0x10100, &found.first, &found.second), JITSCOPE_OK);
  EXPECT_EQ(found, (std::pair<uint64_t, uint64_t>(0x10000, 0x1000)));

  chunk.reset();
  for (const uint64_t address : {0x10000, 0x10400, 0x10900, 0x10fff}) EXPECT_EQ(name_at(address), "none");
  EXPECT_EQ(jitscope_lookup_chunk(0x10100, &found.first, &found.second), JITSCOPE_NOT_FOUND);
}

TEST_F(CodeTest, RejectsOrCountsWhatMakesNoSense) {
  jitscope_keep_code(1);
  start();
  start({}, JITSCOPE_OUTPUT_JITDUMP);
  uint32_t id = 0;
  jitscope_code unsized = code_at(0x1000, 16, "f");
  unsized.struct_size = 0;
  jitscope_code without_table = code_at(0x1000, 16, "f");
  without_table.position_count = 1;
  jitscope_buffer small{};
  const jitscope_options fast{.struct_size = sizeof fast, .hz = 1'000'000};
  const jitscope_streams half{.struct_size = sizeof half, .close = [](void* /*stream*/) { return 0; }};
  const std::array statuses = {jitscope_code_added(nullptr),
                               jitscope_code_added(&unsized),
                               jitscope_code_added(&without_table),
                               add_code(0, 16, "f"),
                               add_code(0x1000, 0, "f"),
                               add_code(UINT64_MAX - 4, 16, "f"),
                               jitscope_buffer_added(nullptr),
                               jitscope_code_moved(0x1000, 0, 16),
                               jitscope_code_moved(0x1000, UINT64_MAX, 16),
                               jitscope_code_removed(0x1000, 0),
                               jitscope_chunk_created(0x1000, 0),
                               jitscope_chunk_created(0x1000, UINT64_MAX),
                               jitscope_lookup(0x1000, nullptr),
                               jitscope_lookup(0x1000, &small),
                               jitscope_lookup_chunk(0x1000, nullptr, nullptr),
                               jitscope_subscribe(nullptr, nullptr, 1),
                               jitscope_unsubscribe(nullptr, nullptr),
                               jitscope_function_id(nullptr, &id),
                               jitscope_mark(nullptr, nullptr),
                               jitscope_span_begin(nullptr, nullptr),
                               jitscope_gc_begin(nullptr, nullptr),
                               jitscope_name_thread(nullptr),
                               jitscope_warn(nullptr),
                               jitscope_code_deoptimized(nullptr),
                               jitscope_attach(nullptr, nullptr),
                               jitscope_set_streams(nullptr),
                               jitscope_set_streams(&half),
                               jitscope_start(JITSCOPE_OUTPUT_RECORDING, &fast),
                               jitscope_start(static_cast<jitscope_output>(3), nullptr),
                               jitscope_get_state(JITSCOPE_OUTPUT_RECORDING, nullptr),
                               jitscope_explain_symbols(nullptr, nullptr)};
  EXPECT_THAT(statuses, ::testing::Each(JITSCOPE_INVALID_ARGUMENT));

  EXPECT_EQ(add_code(0x1000, 16, "in memory that is not mapped"), JITSCOPE_OK);
  EXPECT_EQ(jitscope_code_moved(0x5000, 0x1000, 16), JITSCOPE_NOT_FOUND);
  EXPECT_EQ(name_at(0x1000), "none");
  EXPECT_EQ(jitscope_chunk_destroyed(0x1000), JITSCOPE_NOT_FOUND);
  EXPECT_EQ(analysis::summarize_jit(stop()).unknown_moves, 1U);
}

TEST_F(CodeTest, RefusesAShorterStructAndTakesALongerOne) {
  jitscope_keep_code(1);
  struct {
    jitscope_code code = code_at(0x1000, 16, "f");
    uint64_t future = 1;
  } given;
  given.code.user_data = &given;
  auto buffer = make<jitscope_buffer>();
  given.code.struct_size = offsetof(jitscope_code, user_data);
  EXPECT_EQ(jitscope_code_added(&given.code), JITSCOPE_INVALID_ARGUMENT);
  EXPECT_EQ(jitscope_lookup(0x1000, &buffer), JITSCOPE_NOT_FOUND);

  given.code.struct_size = sizeof given;
  ASSERT_EQ(jitscope_code_added(&given.code), JITSCOPE_OK);
  ASSERT_EQ(jitscope_lookup(0x1000, &buffer), JITSCOPE_OK);
  EXPECT_EQ(buffer.user_data, &given);
}

// Code at 0x2000, with a line of an inlined function whose own code is gone.
void add_code_with_history() {
  std::string name = "outer";
  add_code(0x1000, 16, "inner");
  const jitscope_inlined_call call{.callee_code = 0x1000, .line = 3};
  const std::array<jitscope_position, 2> positions = {{{0, 2, 0, 0}, {8, 9, 0, 1}}};
  jitscope_code code = code_at(0x3000, 16, name);
  code.tier = text("fast");
  code.positions = positions.data();
  code.position_count = positions.size();
  code.inlined_calls = &call;
  code.inlined_call_count = 1;
  jitscope_code_added(&code);
  name = "reuse";  // It was only borrowed.
  jitscope_code_removed(0x1000, 16);
  jitscope_code_moved(0x3000, 0x2000, 16);
}

TEST_F(CodeTest, ReplaysKeptCodeToASubscriberAndThenPassesEvents) {
  jitscope_keep_code(1);
  add_code_with_history();
  std::vector<std::string> seen;
  const auto describe = [&](const jitscope_code_event& event) {
    std::ostringstream out;
    const auto view = [](jitscope_text value) { return std::string_view(value.data, value.size); };
    out << std::hex << event.type << event.existing << ' ' << event.start << '>' << event.to;
    if (const jitscope_code* code = event.code) out << ' ' << view(code->function.name);
    if (const jitscope_code* code = event.code; code != nullptr && code->position_count == 2) {
      out << ' ' << view(code->tier) << ' ' << view(code->inlined_calls[0].callee.name) << ':'
          << code->positions[1].line;
    }
    seen.push_back(out.str());
    EXPECT_EQ(jitscope_code_removed(0x2000, 16), JITSCOPE_BUSY);
  };
  {
    const Subscription subscription(describe, true);
    Code code(code_at(0x5000, 16, "new"));
    code.moved_to(pointer(0x6000));
  }
  add_code(0x7000, 16, "unseen");
  EXPECT_THAT(seen,
              ElementsAre("01 2000>0 outer fast inner:9", "00 5000>0 new", "10 5000>6000", "20 6000>0"));
}

TEST_F(CodeTest, ReplaysKeptCodeToEachLaterOutput) {
  jitscope_keep_code(1);
  jitscope_name_thread("named early");
  add_code_with_history();
  for (int round = 0; round < 2; ++round) {
    start();
    start({.name = "map"}, JITSCOPE_OUTPUT_PERF_MAP);
    const analysis::Profile profile = stop();
    ASSERT_EQ(profile.loads.size(), 1U);
    EXPECT_TRUE(profile.loads[0].existing);
    EXPECT_EQ(profile.functions[profile.loads[0].function].name, "outer");
    EXPECT_EQ(profile.code_history.at(0).start, 0x2000U);
    EXPECT_EQ(profile.threads.at(0).name, "named early");
    ASSERT_EQ(jitscope_stop(JITSCOPE_OUTPUT_PERF_MAP), JITSCOPE_OK);
    EXPECT_EQ(streams.content("map"), "2000 10 outer\n");
  }
}

TEST_F(CodeTest, LooksUpInASignalHandlerThatInterruptsChanges) {
  constexpr uint64_t kStays = 0x100800;
  static std::atomic<uint64_t> lookups;
  static std::atomic<uint64_t> misses;
  jitscope_keep_code(1);
  add_code(kStays, 16, "stays");
  const auto previous = std::signal(SIGUSR1, [](int /*signal*/) {
    auto buffer = make<jitscope_buffer>();
    if (jitscope_lookup(kStays, &buffer) != JITSCOPE_OK || buffer.start != kStays) ++misses;
    ++lookups;
  });
  const auto change = [](uint64_t seed) {
    Random random(seed);
    while (lookups < 2000) {
      const uint64_t start = kStays + 16 + 16 * random.below(200);
      random.one_in(2) ? add_code(start, 40, "changes") : jitscope_code_removed(start, 100);
    }
  };
  std::jthread other(change, 1);
  std::jthread interrupted(change, 2);
  for (; lookups < 2000; std::this_thread::sleep_for(std::chrono::microseconds(20)))
    pthread_kill(interrupted.native_handle(), SIGUSR1);
  interrupted.join();
  std::signal(SIGUSR1, previous);
  EXPECT_EQ(misses, 0U);
}

}  // namespace
}  // namespace jitscope::testing
