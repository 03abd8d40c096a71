#include <thread>

#include "analysis/exact_lifetimes/exact_lifetimes.h"
#include "analysis/load/marked_lives.h"
#include "support/api_test.h"
#include "support/random_mutator.h"
#include "support/temporary_folder.h"

namespace jitscope::testing {
namespace {

using analysis::Life;
using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class HeapTrace : public ApiTest {
 protected:
  static void begin(uint64_t error_bound = 0) {
    start();
    ASSERT_EQ(jitscope_heap_trace_begin(error_bound), JITSCOPE_OK);
  }

  void read(analysis::LifeSink& sink) {
    std::istringstream input(streams.content("profile.jitscope"));
    profile = analysis::load_profile(input, "test", {.allocations = true, .lives = &sink});
  }

  std::vector<Life> finish() {
    EXPECT_EQ(jitscope_stop(JITSCOPE_OUTPUT_RECORDING), JITSCOPE_OK);
    analysis::LifeList list(everything);
    read(list);
    return list.take(profile);
  }

  // The clock at each object's death, and 0 for the living.
  std::vector<uint64_t> deaths() {
    std::vector<uint64_t> clocks;
    for (const Life& life : finish()) clocks.push_back(life.is_alive ? 0 : life.last.clock);
    return clocks;
  }

  void expect_truth(RandomMutator& mutator) {
    mutator.finish();
    const std::vector<Life> lives = finish();
    ASSERT_THAT(profile.warnings, ::testing::IsEmpty());
    ASSERT_EQ(lives.size(), mutator.clock());
    for (const Life& life : lives) {
      const RandomMutator::Truth& truth = mutator.truth(life.born.clock);
      ASSERT_EQ(std::tuple(life.last.clock, life.is_alive, life.freed, life.size),
                std::tuple(truth.last, truth.is_alive, truth.freed, truth.size))
          << "object " << life.born.clock;
    }
  }

  static void born(std::initializer_list<uint64_t> objects) {
    for (const uint64_t object : objects) EXPECT_EQ(jitscope_trace_born(object, 16, 0), JITSCOPE_OK);
  }

  analysis::Selection everything;
  analysis::Profile profile;
};

TEST_F(HeapTrace, MarkersSelectTheObjectsThatWereBornBetweenThem) {
  begin();
  // Only an object with an id has a time.
  const auto allocate = [](uint64_t object) {
    const jitscope_allocation allocation{.struct_size = sizeof allocation, .probability = 1, .size = 16};
    uint64_t id = 0;
    EXPECT_EQ(jitscope_object_allocated(&allocation, &id), JITSCOPE_OK);
    EXPECT_EQ(jitscope_trace_born(object, 16, id), JITSCOPE_OK);
  };
  allocate(0x100);
  {
    const Span span("phase");
    allocate(0x200);
    allocate(0x300);
  }
  allocate(0x400);
  ASSERT_EQ(jitscope_stop(JITSCOPE_OUTPUT_RECORDING), JITSCOPE_OK);
  const TemporaryFolder folder;

  folder.write("profile.jitscope", streams.content("profile.jitscope"));
  analysis::InputFile file(folder / "profile.jitscope");
  const analysis::Selection phase{.from_marker = "phase", .to_marker = "phase"};
  analysis::LifeList list(phase);
  read(*analysis::lives_between_markers({&file, 1}, phase, &list));
  std::vector<uint64_t> births;
  for (const Life& life : list.take(profile)) births.push_back(life.born.clock);
  EXPECT_THAT(births, ElementsAre(2, 3));
}

TEST_F(HeapTrace, AMillionObjectsOfRandomProgramsDieWhenBruteForceSays) {
  RandomMutator::Seen seen;
  for (uint64_t seed = 1; seed <= 20; ++seed) {
    SCOPED_TRACE(seed);
    begin();
    RandomMutator mutator(seed);
    while (mutator.clock() < 50'000) mutator.step();
    ASSERT_NO_FATAL_FAILURE(expect_truth(mutator));
    seen = mutator.seen().kept_by_ephemerons > 0 ? mutator.seen() : seen;
  }
  EXPECT_GT(std::min({seen.revivals, seen.kept_by_ephemerons, seen.moves, seen.kept_by_the_dead}), 1000U);
}

TEST_F(HeapTrace, AnObjectThatAMarkMissedIsLateUnlessItIsRegained) {
  begin();
  born({0x100, 0x200, 0x300});
  const uint64_t newest = 0x300;
  jitscope_trace_marked(&newest, 1);
  jitscope_trace_regained(0x100);
  jitscope_trace_root(0, 0x100);
  jitscope_trace_root(0, 0x200);
  EXPECT_THAT(deaths(), ElementsAre(0, 0, 3));
  EXPECT_EQ(profile.traces.at(0).verification.late, 1U);
}

TEST_F(HeapTrace, ThreadsShareOneOrder) {
  begin();
  RandomMutator mutator(77);
  std::mutex mutex;
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int i = 0; i < 20'000; ++i) {
        if (i % 50 == 0) std::this_thread::yield();
        const std::lock_guard lock(mutex);
        mutator.step();
      }
    });
  }
  threads.clear();
  expect_truth(mutator);
}

// Each has a list of its own, which it drops at its end.
TEST_F(HeapTrace, ThreadsNeedNoLockForTheirOwnObjects) {
  constexpr uint64_t kLength = 30'000;
  begin();
  std::vector<std::jthread> threads;
  for (uint64_t size = 1; size <= 4; ++size) {
    threads.emplace_back([size] {
      uint64_t head = 0;
      for (uint64_t object = size * kLength; object < (size + 1) * kLength; ++object) {
        jitscope_trace_born(object, size, 0);
        jitscope_trace_store(object, 0, 0, head);
        jitscope_trace_root(std::exchange(head, object), object);
      }
      jitscope_trace_root(head, 0);
    });
  }
  threads.clear();
  const std::vector<Life> lives = finish();
  EXPECT_THAT(profile.warnings, ::testing::IsEmpty());
  ASSERT_EQ(lives.size(), 4 * kLength);
  std::map<uint64_t, Life> heads;
  for (const Life& life : lives) heads[life.size] = life;
  for (const Life& life : lives) ASSERT_EQ(life.last.clock, heads[life.size].last.clock);
}

TEST_F(HeapTrace, TheCurvesAgreeWithSumsOverTheTruth) {
  begin();
  RandomMutator mutator(5);
  while (mutator.clock() < 5000) mutator.step();
  expect_truth(mutator);
  analysis::ExactLifetimes sums(everything, analysis::Grouping::type);
  read(sums);
  const auto& curves = sums.curves().begin()->second;

  ASSERT_GT(curves.heap.points().size(), 200U);
  for (const auto& point : curves.heap.points()) {
    uint64_t live = 0;
    uint64_t held = 0;
    for (uint64_t id = 1; id <= point.at.clock; ++id) {
      const RandomMutator::Truth& truth = mutator.truth(id);
      live += truth.last >= point.at.clock ? truth.size : 0;
      held += truth.freed >= point.at.clock ? truth.size : 0;
    }
    ASSERT_EQ(std::pair(point.live, point.held), std::pair(live, held)) << point.at.clock;
  }

  const auto rows = curves.nursery.rows(profile.traces.at(0).last.bytes);
  ASSERT_GT(rows.size(), 3U);
  for (const auto& row : rows) {
    analysis::NurseryModel::Row expected{row.size};
    for (uint64_t id = 1, first = 1, allocated = 0; id <= mutator.clock(); ++id) {
      allocated += mutator.truth(id).size;
      if (allocated <= (expected.collections + 1) * row.size) continue;
      ++expected.collections;
      for (; first < id; ++first) {
        expected.collected += mutator.truth(first).size;
        expected.survived += mutator.truth(first).last >= id ? mutator.truth(first).size : 0;
      }
    }
    EXPECT_EQ(std::tuple(row.collections, row.collected, row.survived),
              std::tuple(expected.collections, expected.collected, expected.survived));
  }
}

TEST_F(HeapTrace, MistakesAreCountedWithTheirPositionsAndTheRestIsAnalysed) {
  begin();
  born({0x10, 0x20});
  jitscope_trace_root(0, 0x10);
  jitscope_trace_store(0x999, 0, 0, 0x10);
  const uint64_t garbage = 0x20;
  jitscope_trace_freed(&garbage, 1);
  jitscope_trace_freed(&garbage, 1);
  jitscope_trace_store(0x10, 3, 0x77, 0);
  jitscope_trace_collection_end();
  born({0x30});
  jitscope_trace_root(0x10, 0x30);
  born({0x40});
  EXPECT_THAT(deaths(), ElementsAre(3, 2, 0, 4));
  EXPECT_EQ(profile.traces.at(0).inconsistencies, 4U);
  EXPECT_THAT(
      profile.warnings,
      ElementsAre(HasSubstr("event 4: a store into an unknown object (0x999)"),
                  HasSubstr("event 6: a death of an object that is unknown or dead already (0x20)"),
                  HasSubstr("event 7: a store whose old value"), HasSubstr("event 8: a collection ends")));
}

TEST_F(HeapTrace, AnObjectThatIsFreedWhileARootHasItDiesThere) {
  begin();
  born({1});
  jitscope_trace_root(0, 1);
  const uint64_t object = 1;
  jitscope_trace_freed(&object, 1);
  born({2, 3});
  EXPECT_THAT(deaths(), ElementsAre(1, 2, 3));
  EXPECT_THAT(profile.warnings,
              ElementsAre(HasSubstr("event 3: a death of an object that is still reachable")));
}

TEST_F(HeapTrace, ASizeThatNoMemoryHasIsAnInconsistency) {
  begin();
  jitscope_trace_born(1, UINT64_MAX - 15, 0);
  born({2});
  EXPECT_THAT(deaths(), ElementsAre(1, 2));
  EXPECT_THAT(profile.warnings,
              ElementsAre(HasSubstr("event 1: a birth of an object that is larger than any memory")));
}

TEST_F(HeapTrace, RandomCallsStillGiveEachObjectOneLife) {
  begin();
  Random random(3);
  uint64_t births = 0;
  for (int i = 0; i < 200'000; ++i) {
    const std::array<uint64_t, 3> any = {random.below(40), random.below(40), random.below(40)};
    const uint64_t slot = random.one_in(9) ? random.any() : random.below(3);
    switch (random.below(11)) {
      case 0: births += jitscope_trace_born(any[0], 8, random.any()) == JITSCOPE_OK ? 1 : 0; break;
      case 1: jitscope_trace_store(any[0], slot, any[1], any[2]); break;
      case 2: jitscope_trace_root(any[0], any[1]); break;
      case 3: jitscope_trace_ephemeron(any[0], slot, any[1], any[2]); break;
      case 4: jitscope_trace_moved(any[0], any[1]); break;
      case 5: jitscope_trace_freed(any.data(), 1); break;
      case 6: jitscope_trace_collection_begin(); break;
      case 7: jitscope_trace_collection_end(); break;
      case 8: jitscope_trace_marked(any.data(), any.size()); break;
      case 9: jitscope_trace_held(any.data(), any.size()); break;
      default: jitscope_trace_revived(any.data(), random.one_in(50) ? 1 : 0);
    }
  }
  const std::vector<Life> lives = finish();
  ASSERT_EQ(lives.size(), births);
  for (const Life& life : lives)
    ASSERT_TRUE(life.born.clock <= life.last.clock && life.last.clock <= life.freed) << life.born.clock;
  EXPECT_THAT(profile.warnings, Contains(HasSubstr("inconsistencies in all")));
}

// The first is reached by a mark after its root let go, and the second is missed while its root has it.
TEST_F(HeapTrace, AFullMarkShowsDeathsThatAreEarlyOrLate) {
  for (const uint64_t error_bound : {0, 5}) {
    begin(error_bound);
    born({1, 2, 3});
    jitscope_trace_root(0, 2);
    const std::array<uint64_t, 2> marked = {1, 3};
    jitscope_trace_marked(marked.data(), marked.size());
    finish();
    const analysis::Verification& result = profile.traces.at(0).verification;
    const uint64_t wrong = error_bound == 0 ? 1 : 0;
    EXPECT_EQ(std::tuple(result.marks, result.checked, result.early, result.late),
              std::tuple(1U, 3U, wrong, wrong));
  }
}

TEST_F(HeapTrace, ThereIsOneForEachRecording) {
  EXPECT_EQ(jitscope_wants_heap_trace(nullptr), JITSCOPE_NOT_RECORDING);
  EXPECT_EQ(jitscope_heap_trace_begin(0), JITSCOPE_NOT_RECORDING);
  EXPECT_EQ(jitscope_trace_born(1, 16, 0), JITSCOPE_NOT_RECORDING);
  begin();
  EXPECT_EQ(jitscope_heap_trace_begin(0), JITSCOPE_BUSY);
  EXPECT_EQ(jitscope_trace_born(0, 16, 0), JITSCOPE_INVALID_ARGUMENT);
  EXPECT_EQ(jitscope_trace_freed(nullptr, 1), JITSCOPE_INVALID_ARGUMENT);
  born({1});
  jitscope_trace_root(0, 1);
  EXPECT_EQ(jitscope_heap_trace_end(), JITSCOPE_OK);
  EXPECT_EQ(jitscope_trace_root(1, 0), JITSCOPE_NOT_RECORDING);
  EXPECT_THAT(deaths(), ElementsAre(0));
}

TEST_F(HeapTrace, ARecordingThatIsCutShortKeepsTheLivesBeforeTheCut) {
  begin();
  RandomMutator mutator(9);
  while (mutator.clock() < 100'000) mutator.step();
  ASSERT_EQ(jitscope_stop(JITSCOPE_OUTPUT_RECORDING), JITSCOPE_OK);
  const std::string whole = streams.content("profile.jitscope");
  std::istringstream input(whole.substr(0, whole.size() * 3 / 4));
  analysis::LifeList list(everything);
  profile = analysis::load_profile(input, "test", {.allocations = true, .lives = &list});
  EXPECT_THAT(profile.warnings, Contains(AllOf(HasSubstr("heap trace"), HasSubstr("breaks off after"))));
  const std::vector<Life> lives = list.take(profile);
  ASSERT_GT(lives.size(), 10'000U);
  for (const Life& life : lives) {
    if (life.freed == Life::kNever) continue;
    ASSERT_EQ(life.last.clock, mutator.truth(life.born.clock).last);
  }
}

TEST(Distribution, IsExactForFewLengthsAndCloseForMany) {
  for (const uint64_t count : {1000, 200'000}) {
    analysis::Distribution distribution;
    for (uint64_t i = 1; i <= count; ++i) distribution.add(1001 * i, false);
    EXPECT_EQ(distribution.is_rounded(), count > 1000);
    for (size_t i = 0; i < analysis::kLifetimePercentiles.size(); ++i) {
      const double truth = 1001.0 * static_cast<double>(count * analysis::kLifetimePercentiles[i]) / 100;
      EXPECT_NEAR(static_cast<double>(distribution.percentiles()[i].value_or(0)), truth,
                  count > 1000 ? truth / 1000 : 0);
    }
  }
}

}  // namespace
}  // namespace jitscope::testing
