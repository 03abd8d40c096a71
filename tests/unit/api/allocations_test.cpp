#include <execinfo.h>

#include <cmath>
#include <thread>

#include "analysis/objects/allocation_sites.h"
#include "analysis/objects/lifetimes.h"
#include "support/api_test.h"
#include "support/random.h"

namespace jitscope::testing {
namespace {

using analysis::Allocation;
using ::testing::ElementsAre;

jitscope_sampling by_bytes(uint64_t interval, uint64_t seed = 1) {
  return {sizeof(jitscope_sampling), JITSCOPE_SAMPLE_BY_BYTES, interval, 0, seed};
}

jitscope_sampling by_object(double probability, uint64_t seed = 1) {
  return {sizeof(jitscope_sampling), JITSCOPE_SAMPLE_BY_OBJECT, 0, probability, seed};
}

uint64_t report(const char* name, uint64_t size = 16, double probability = 1,
                uint32_t flags = JITSCOPE_IN_NURSERY) {
  const jitscope_allocation allocation{.struct_size = sizeof allocation,
                                       .probability = probability,
                                       .size = size,
                                       .flags = flags,
                                       .type = {{name}}};
  uint64_t id = 0;
  jitscope_object_allocated(&allocation, &id);
  return id;
}

void ignore_event(void* /*context*/, const jitscope_object_event* /*event*/) {}

class Allocations : public ApiTest {
 protected:
  static void record(const jitscope_sampling& sampling) {
    ASSERT_EQ(jitscope_record_allocations(&sampling), JITSCOPE_OK);
  }

  static void watch(const jitscope_sampling& sampling, jitscope_object_callback callback = ignore_event,
                    void* context = nullptr) {
    ASSERT_EQ(jitscope_watch_allocations(&sampling, callback, context), JITSCOPE_OK);
  }
};

TEST_F(Allocations, RefusesRatesOutOfRange) {
  start();
  for (const jitscope_sampling& bad : {by_bytes(0), by_bytes(JITSCOPE_MAX_INTERVAL + 1), by_object(-0.01),
                                       by_object(1.01), by_object(NAN), jitscope_sampling()}) {
    EXPECT_EQ(jitscope_record_allocations(&bad), JITSCOPE_INVALID_ARGUMENT);
    EXPECT_EQ(jitscope_watch_allocations(&bad, ignore_event, nullptr), JITSCOPE_INVALID_ARGUMENT);
  }
  record(by_object(0));
  EXPECT_EQ(report("no chance", 16, 0), 0U);
  EXPECT_EQ(report("unknown flag", 16, 1, 0x80), 0U);
}

// Sizes repeat in a fixed cycle, which a sampler with a fixed step would lock on to.
TEST_F(Allocations, TheEstimatorIsUnbiasedForEachSize) {
  constexpr std::array<uint64_t, 4> kSizes = {8, 40, 4000, 70'000};
  constexpr int kSeeds = 200;
  constexpr int kObjects = 5000;
  for (jitscope_sampling rate :
       {by_bytes(3), by_bytes(4096), by_bytes(300'000), by_object(0.3), by_object(0.0001)}) {
    std::array<double, kSizes.size()> counts{};
    std::array<double, kSizes.size()> chances{};
    for (rate.seed = 1; rate.seed <= kSeeds; ++rate.seed) {
      watch(rate);
      Sampler sampler;
      for (size_t i = 0; i < kObjects * kSizes.size(); ++i) {
        const double chance = sampler.sample(kSizes[i % kSizes.size()]);
        if (chance == 0) continue;
        counts[i % kSizes.size()] += 1 / chance;
        chances[i % kSizes.size()] = chance;
      }
    }
    for (size_t i = 0; i < kSizes.size(); ++i) {
      const double truth = kSeeds * kObjects;
      ASSERT_GT(chances[i], 0);
      const double deviation = std::sqrt(truth * (1 - chances[i]) / chances[i]);
      EXPECT_NEAR(counts[i], truth, 4 * deviation + 1)
          << "size " << kSizes[i] << ", interval " << rate.interval;
    }
  }
}

TEST_F(Allocations, ASeedRepeatsItsChoices) {
  const auto choices = [](uint64_t seed) {
    watch(by_bytes(100, seed));
    Sampler sampler;
    std::vector<double> chances(200);
    for (double& chance : chances) chance = sampler.sample(50);
    return chances;
  };
  EXPECT_EQ(choices(5), choices(5));
  EXPECT_NE(choices(5), choices(6));
}

TEST_F(Allocations, TheRecordingsRateWinsAndTheWatchersComesBack) {
  Sampler sampler;
  const auto share = [&] {
    int chosen = 0;
    for (int i = 0; i < 10'000; ++i) chosen += sampler.sample(16) > 0 ? 1 : 0;
    return chosen / 10'000.0;
  };
  EXPECT_EQ(share(), 0);
  watch(by_object(0.25));
  EXPECT_NEAR(share(), 0.25, 0.02);
  start();
  record(by_object(1));
  EXPECT_EQ(share(), 1);
  watch(by_object(0.5));
  EXPECT_EQ(share(), 1);
  EXPECT_EQ(jitscope_record_allocations(nullptr), JITSCOPE_OK);
  EXPECT_NEAR(share(), 0.5, 0.02);
  record(by_object(0));
  EXPECT_EQ(share(), 0);
  stop();
  EXPECT_NEAR(share(), 0.5, 0.02);
  auto current = make<jitscope_sampling>();
  EXPECT_EQ(jitscope_get_sampling(&current), JITSCOPE_OK);
  EXPECT_EQ(current.probability, 0.5);
  EXPECT_EQ(jitscope_watch_allocations(&current, ignore_event, &current), JITSCOPE_BUSY);
  jitscope_watch_allocations(nullptr, nullptr, nullptr);
  EXPECT_EQ(share(), 0);
  EXPECT_EQ(jitscope_get_sampling(&current), JITSCOPE_NOT_RECORDING);
}

TEST_F(Allocations, NamesAreCopiedFromEitherEncoding) {
  start();
  record(by_object(1));
  std::u16string wide = u"Größe 😀 \xd800!";
  std::string narrow = "a" + std::string(400, ' ');
  for (int i = 0; i < 100; ++i) narrow += "é";
  const auto* units = reinterpret_cast<const uint16_t*>(wide.c_str());
  for (const jitscope_object_type& type :
       {jitscope_object_type{
            {nullptr, units}, {"first and more", nullptr, 5}, {nullptr, units, 7}, JITSCOPE_COARSE_SCRIPT},
        jitscope_object_type{.type_name = {narrow.c_str()}},
        jitscope_object_type{.coarse = JITSCOPE_COARSE_STRING}}) {
    const jitscope_allocation allocation{.struct_size = sizeof allocation, .probability = 1, .type = type};
    EXPECT_EQ(jitscope_object_allocated(&allocation, nullptr), JITSCOPE_OK);
  }
  wide.assign(wide.size(), u'x');
  const analysis::Profile profile = stop();
  const auto type = [&](size_t i) { return profile.types[profile.allocations.at(i).type]; };
  EXPECT_EQ(type(0), (analysis::ObjectType{"Größe 😀 \uFFFD!", "Größe 😀 \uFFFD!", "first", "Größe \uFFFD",
                                           format::CoarseType::script}));
  EXPECT_EQ(type(1).name, narrow.substr(0, 511));
  EXPECT_EQ(type(2).name, "(string)");
}

TEST_F(Allocations, APauseTakesNoNewObjectsButFollowsTheOld) {
  start();
  EXPECT_EQ(report("early"), 0U);
  record(by_object(1));
  const uint64_t id = report("taken");
  jitscope_pause();
  EXPECT_EQ(report("paused"), 0U);
  jitscope_objects_freed(&id, 1);
  jitscope_resume();
  report("resumed");
  const analysis::Profile profile = stop();
  ASSERT_EQ(profile.allocations.size(), 2U);
  EXPECT_FALSE(profile.allocations[0].is_alive());
  EXPECT_EQ(profile.types[profile.allocations[1].type].name, "resumed");
}

TEST_F(Allocations, AWatcherNeedsNoRecording) {
  std::vector<std::string> events;
  watch(
      by_object(1),
      [](void* context, const jitscope_object_event* event) {
        static_cast<std::vector<std::string>*>(context)->push_back(
            std::to_string(event->type) +
            (event->object_type != nullptr ? event->object_type->class_name.utf8 : "") +
            (event->move != nullptr ? '@' + std::to_string(event->move->address) : ""));
        EXPECT_EQ(report("from the callback"), 0U);
        EXPECT_EQ(jitscope_watch_allocations(nullptr, nullptr, nullptr), JITSCOPE_BUSY);
      },
      &events);
  const uint64_t id = report("Cell");
  const jitscope_object_type type{{"Pair"}};
  const jitscope_move move{id, 64, 0};
  EXPECT_EQ(jitscope_object_typed(id, &type), JITSCOPE_OK);
  EXPECT_EQ(jitscope_objects_moved(&move, 1), JITSCOPE_OK);
  EXPECT_EQ(jitscope_objects_freed(&id, 1), JITSCOPE_OK);
  EXPECT_THAT(events, ElementsAre("0Cell", "1Pair", "2@64", "3"));
}

struct Descent {
  Random random;
  std::vector<uint64_t> stack;
  int checked = 0;
};

__attribute__((noinline)) void check_stack(Descent& descent) {
  report("Cell");
  std::array<void*, 256> frames{};
  const int count = backtrace(frames.data(), frames.size());
  constexpr int kOuter = 3;  // Each has a frame or two of its own at the inner end.
  ASSERT_NEAR(descent.stack.size(), count, kOuter);
  for (int i = 1; i <= count - kOuter; ++i)
    ASSERT_EQ(descent.stack[descent.stack.size() - i], reinterpret_cast<uint64_t>(frames[count - i]) - 1);
  ++descent.checked;
}

// Frames of several sizes, some with a frame pointer, so that unlike stacks meet at the same places.
template <size_t kSize>
__attribute__((noinline)) void descend(Descent& descent, int depth) {
  std::array<volatile char, kSize + 1> room{};
  if (kSize == 0) *static_cast<volatile char*>(alloca(16 + descent.random.below(2) * 32)) = 0;
  for (uint64_t left = depth > 0 ? 1 + descent.random.below(2) : 0; left > 0; --left) {
    constexpr std::array kCallees = {descend<0>, descend<16>, descend<48>};
    kCallees[descent.random.below(kCallees.size())](descent, depth - 1);
  }
  check_stack(descent);
  room[0] = 1;
}

TEST_F(Allocations, StacksFromTheCacheEqualThoseOfTheCompilersUnwinder) {
  Descent descent{Random(3)};
  watch(
      by_object(1),
      [](void* context, const jitscope_object_event* event) {
        static_cast<Descent*>(context)->stack.assign(event->stack, event->stack + event->stack_size);
      },
      &descent);
  for (int i = 0; i < 30; ++i) descend<16>(descent, 10);
  EXPECT_GT(descent.checked, 2000);
}

struct Fate {
  uint64_t size = 0;
  uint32_t survived = 0;
  bool is_promoted = false;
  bool is_alive = true;
  bool operator==(const Fate&) const = default;
};

// A generational collector of one heap, and what it knows of each object.
std::map<uint64_t, Fate> run_mutator(uint32_t heap) {
  Random random(heap + 1);
  std::map<uint64_t, Fate> fates;
  for (int collection = 0; collection < 30; ++collection) {
    for (uint64_t left = random.below(600); left > 0; --left) {
      const jitscope_allocation allocation{.struct_size = sizeof allocation,
                                           .probability = 1,
                                           .size = 1 + random.below(5000),
                                           .flags = JITSCOPE_IN_NURSERY,
                                           .heap = heap};
      uint64_t id = 0;
      EXPECT_EQ(jitscope_object_allocated(&allocation, &id), JITSCOPE_OK);
      fates[id] = {allocation.size};
    }
    const bool is_full = random.one_in(5);
    std::vector<uint64_t> freed;
    std::vector<jitscope_move> moves;
    for (auto& [id, fate] : fates) {
      if (!fate.is_alive) continue;
      fate.is_alive = (fate.is_promoted && !is_full) || random.one_in(2);
      if (!fate.is_alive) freed.push_back(id);
      if (!fate.is_alive || ++fate.survived > 2) continue;
      fate.is_promoted = fate.survived == 2;
      moves.push_back({id, 0, fate.is_promoted ? 0 : 1});
    }
    jitscope_objects_moved(moves.data(), moves.size());
    jitscope_objects_freed(freed.data(), freed.size());
    jitscope_heap_collected(heap, is_full ? 1 : 0);
  }
  return fates;
}

TEST_F(Allocations, FatesFromSeveralThreadsThroughASmallBufferEqualTheCollectorsOwn) {
  start({.buffer_size = 64 << 10, .flags = JITSCOPE_NO_SAMPLES});
  record(by_object(1));
  std::array<std::map<uint64_t, Fate>, 3> expected;
  std::vector<std::thread> threads;
  threads.reserve(expected.size());
  for (uint32_t heap = 0; heap < expected.size(); ++heap)
    threads.emplace_back([&, heap] { expected[heap] = run_mutator(heap); });
  for (std::thread& thread : threads) thread.join();
  for (size_t heap = 1; heap < expected.size(); ++heap) expected[0].merge(expected[heap]);

  const analysis::Profile profile = stop();
  std::map<uint64_t, Fate> actual;
  for (const Allocation& object : profile.allocations)
    actual[object.id] = {object.size, collections_survived(profile, object), object.is_promoted,
                         object.is_alive()};
  EXPECT_TRUE(actual == expected[0]);
  EXPECT_EQ(counter(profile, "allocations").written, actual.size());
}

TEST_F(Allocations, ThoseThatFindNoRoomAreCountedAndLaterStacksAreRight) {
  streams.set({.stalled = true});
  start({.buffer_size = 16 << 10, .when_full = JITSCOPE_WHEN_FULL_DROP, .flags = JITSCOPE_NO_SAMPLES});
  record(by_object(1));
  const std::array<jitscope_function, 3> functions = {{{text("inner")}, {text("middle")}, {text("outer")}}};
  const auto report_from = [&](size_t depth) {
    const jitscope_allocation allocation{.struct_size = sizeof allocation,
                                         .probability = 0.5,
                                         .size = depth,
                                         .functions = &functions[3 - depth],
                                         .function_count = depth};
    return jitscope_object_allocated(&allocation, nullptr);
  };
  uint64_t lost = 0;
  for (size_t i = 0; lost < 100; ++i) lost += report_from(1 + i % 3) == JITSCOPE_LOST ? 1 : 0;
  streams.set({});
  for (size_t depth = 1; depth <= 3; ++depth) {
    while (report_from(depth) == JITSCOPE_LOST) ++lost;
  }
  const analysis::Profile profile = stop();
  EXPECT_EQ(counter(profile, "allocations").lost, lost);
  const auto sites = group_allocations(profile, analysis::Grouping::stack);
  ASSERT_EQ(sites.size(), 3U);
  for (const analysis::Site& site : sites) {
    EXPECT_EQ(site.count, 2.0 * site.objects.size());
    EXPECT_EQ(site.bytes, site.count * site.places.size());
  }
}

}  // namespace
}  // namespace jitscope::testing
