#include "analysis/exact_lifetimes/exact_lifetimes.h"
#include "runtimes/trace/toy_engine.h"
#include "support/api_test.h"

namespace jitscope::testing {
namespace {

using analysis::Life;

class HeapTracer : public ApiTest {
 protected:
  static void begin() {
    runtimes::WriteGuard::install();
    start();
    ASSERT_EQ(jitscope_heap_trace_begin(0), JITSCOPE_OK);
  }

  std::vector<Life> finish() {
    EXPECT_EQ(jitscope_stop(JITSCOPE_OUTPUT_RECORDING), JITSCOPE_OK);
    const analysis::Selection everything;
    analysis::LifeList list(everything);
    std::istringstream input(streams.content("profile.jitscope"));
    profile = analysis::load_profile(input, "test", {.allocations = true, .lives = &list});
    EXPECT_THAT(profile.warnings, ::testing::IsEmpty());
    return list.take(profile);
  }

  analysis::Profile profile;
};

TEST_F(HeapTracer, ObjectsOfRandomProgramsDieWhenBruteForceSays) {
  for (uint32_t seed = 1; seed <= 8; ++seed) {
    SCOPED_TRACE(seed);
    begin();
    ToyEngine engine(seed, seed);
    while (engine.clock() < 2000) engine.step();
    const std::vector<ToyEngine::Object>& objects = engine.finish();
    const std::vector<Life> lives = finish();
    ASSERT_EQ(lives.size(), engine.clock());
    for (const ToyEngine::Object& object : objects) {
      if (object.born == 0) continue;
      const Life& life = lives[object.born - 1];
      ASSERT_EQ(life.last.clock + (life.is_alive ? 1 : 0), object.last) << "object " << object.born;
    }
    const analysis::Verification& verification = profile.traces.at(0).verification;
    EXPECT_GT(verification.checked, 1000U);
    EXPECT_EQ(verification.early + verification.late, 0U);
  }
}

// The two heaps share a clock, so a drop is seen at the next allocation in its own heap.
TEST_F(HeapTracer, TwoHeapsDoNotDisturbEachOther) {
  begin();
  std::array<ToyEngine, 2> engines = {ToyEngine(21, 0), ToyEngine(22, 1)};
  while (engines[1].clock() < 1500) {
    for (ToyEngine& engine : engines) {
      for (const uint64_t before = engine.clock(); engine.clock() == before;) engine.step();
    }
  }
  const std::array objects = {engines[0].finish(), engines[1].finish()};
  const std::vector<Life> lives = finish();
  for (uint64_t heap = 0; heap < 2; ++heap) {
    for (const ToyEngine::Object& object : objects[heap]) {
      if (object.born == 0) continue;
      const Life& life = lives[2 * (object.born - 1) + heap];
      ASSERT_EQ((life.last.clock + 1 - heap) / 2 + (life.is_alive ? 1 : 0), object.last)
          << "heap " << heap << ", object " << object.born;
    }
  }
}

TEST_F(HeapTracer, ATypeThatComesAfterTheBirthIsReported) {
  begin();
  // The trace is written in blocks, so some births come before their types in the file, and some after.
  constexpr uint64_t kCount = 20'000;
  std::vector<uint64_t> ids(kCount);
  const jitscope_allocation allocation{.struct_size = sizeof allocation, .probability = 1, .size = 16};
  for (uint64_t i = 0; i < kCount; ++i) {
    ASSERT_EQ(jitscope_object_allocated(&allocation, &ids[i]), JITSCOPE_OK);
    ASSERT_EQ(jitscope_trace_born(i + 1, 16, ids[i]), JITSCOPE_OK);
  }
  const jitscope_object_type type{.class_name = {.utf8 = "Late"}};
  for (const uint64_t id : ids) ASSERT_EQ(jitscope_object_typed(id, &type), JITSCOPE_OK);
  const std::vector<Life> lives = finish();
  ASSERT_EQ(lives.size(), kCount);
  for (const Life& life : lives) ASSERT_EQ(profile.types[life.type].name, "Late") << life.born.clock;
}

}  // namespace
}  // namespace jitscope::testing
