#include "analysis/objects/lifetimes.h"

#include <gmock/gmock.h>

#include <functional>
#include <set>

#include "analysis/objects/leaks.h"
#include "analysis/objects/live_heap.h"
#include "support/random.h"

namespace jitscope::analysis {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::StartsWith;

constexpr Nanos kNever = Allocation::kNever;
constexpr Nanos kEnd = 4000;

// When an object that is born at this time becomes garbage.
using LifeModel = std::function<Nanos(Nanos born)>;

// Each type gets an object at each tick. A minor collection frees only what was born since the last one.
Profile simulate(const std::map<std::string, LifeModel>& types, Nanos full_interval) {
  constexpr Nanos kMinorInterval = 50;
  Profile profile;
  profile.duration = kEnd;
  profile.texts.intern("");
  profile.processes.emplace_back();
  profile.threads.emplace_back();
  const StackId stack =
      profile.stacks.push(kEmptyStack, profile.frames.intern({profile.functions.intern({"make"})}));
  std::vector<Collection>& collections = profile.heaps.emplace_back().collections;
  for (Nanos time = kMinorInterval; time <= kEnd; time += kMinorInterval)
    collections.push_back({time, time % full_interval == 0});
  for (Nanos time = 0; time < kEnd; ++time) {
    for (const auto& [name, life] : types) {
      Allocation object{.time = time,
                        .size = 100,
                        .stack = stack,
                        .type = profile.types.intern({name}),
                        .first_collection = static_cast<uint32_t>(time / kMinorInterval),
                        .probability = 0.125,
                        .space = Space::young};
      const Nanos garbage = life(time);
      for (uint32_t i = object.first_collection; i < collections.size() && object.is_alive(); ++i) {
        if (garbage >= collections[i].time || (object.is_promoted && !collections[i].is_full)) {
          object.is_promoted = true;
          continue;
        }
        object.died = collections[i].time;
        object.last_collection = i;
      }
      profile.allocations.push_back(object);
    }
  }
  return profile;
}

std::vector<std::string> leaks_in(const Profile& profile) {
  const std::vector<Site> sites = group_allocations(profile, Grouping::site);
  std::vector<std::string> names;
  for (const Leak& leak : find_leaks(profile, sites).rows) names.push_back(leak.site->type->name);
  return names;
}

TEST(Leaks, AreToldFromCachesAndOldGarbage) {
  for (uint64_t seed = 1; seed <= 20; ++seed) {
    testing::Random random(seed);
    std::map<std::string, LifeModel> types = {
        {"temporary", [](Nanos born) { return born; }},
        {"promoted garbage", [](Nanos born) { return born + 60; }},
        {"recent", [](Nanos born) { return born + 1200; }},
        {"filled once", [](Nanos born) { return born < 1500 ? kNever : born; }},
        {"replaced at random",
         [&](Nanos born) {
           while (!random.one_in(60)) born += 10;
           return born;
         }},
    };
    for (const Nanos full_interval : {500, 1900, 4000})
      EXPECT_THAT(leaks_in(simulate(types, full_interval)), IsEmpty()) << seed;
    types["slow"] = [&](Nanos born) { return random.one_in(6) ? kNever : born; };
    types["fast"] = [](Nanos born) { return born > 500 ? kNever : born; };
    for (const Nanos full_interval : {500, 1900, 4000})
      EXPECT_THAT(leaks_in(simulate(types, full_interval)), ElementsAre("fast", "slow")) << seed;
  }
}

Profile with_full_collections(const LifeModel& life, const std::set<Nanos>& times) {
  Profile profile = simulate({{"site", life}}, kEnd);
  for (Collection& collection : profile.heaps[0].collections)
    collection.is_full = times.contains(collection.time);
  return profile;
}

TEST(Leaks, ThatGrowInStepsAreFoundThoughTheLastPauseIsAQuarterOfTheRun) {
  const LifeModel in_steps = [](Nanos born) { return born < 3000 && born % 400 < 100 ? kNever : born; };
  EXPECT_THAT(leaks_in(with_full_collections(in_steps, {400, 800, 1200, 1600, 2000, 2400, 2800, 3900})),
              ElementsAre("site"));
}

TEST(Leaks, AreNotMadeOfATableThatCausesMostCollectionsAsItFills) {
  const LifeModel filled_once = [](Nanos born) { return born < 1500 ? kNever : born; };
  EXPECT_THAT(leaks_in(with_full_collections(filled_once, {200, 400, 600, 800, 1000, 1200, 1400, 3900})),
              IsEmpty());
}

TEST(Leaks, BlameTheRateIfTheOnlySampleCameBeforeAllCollections) {
  Profile profile = simulate({{"temporary", [](Nanos born) { return born; }}}, 500);
  profile.allocations.resize(1);
  profile.allocation_periods.push_back({.interval = 800});
  EXPECT_THAT(find_leaks(profile, group_allocations(profile, Grouping::site)).doubts,
              ElementsAre(StartsWith("8 full collections ran, but too few objects")));
}

TEST(Leaks, OfFewSamplesAreFoundThoughTheyDieAtExit) {
  constexpr uint64_t kInterval = 1 << 20;
  Profile profile = simulate({{"leak", [](Nanos /*born*/) { return kEnd - 1; }}}, 500);
  std::erase_if(profile.allocations, [](const Allocation& object) { return object.time % 200 != 0; });
  for (Allocation& object : profile.allocations) object.probability = 100.0F / kInterval;
  profile.allocation_periods.push_back({.interval = kInterval});
  EXPECT_THAT(leaks_in(profile), ElementsAre("leak"));
}

TEST(Leaks, AreNotMadeOfWhatWasBornDuringMarking) {
  Profile profile = simulate({{"floating", [](Nanos born) { return born < 1000 ? born : kNever; }}}, kEnd);
  EXPECT_THAT(leaks_in(profile), ElementsAre("floating"));
  profile.heaps[0].collections.back().marking_time = kEnd - 1000;
  EXPECT_THAT(leaks_in(profile), IsEmpty());
}

TEST(Leaks, NeedAFullCollection) {
  const Profile profile = simulate({{"leak", [](Nanos /*born*/) { return kNever; }}}, 2 * kEnd);
  const Leaks leaks = find_leaks(profile, group_allocations(profile, Grouping::site));
  EXPECT_FALSE(leaks.judged_until);
  EXPECT_FALSE(leaks.rules_out);
  EXPECT_THAT(leaks.doubts, ElementsAre(StartsWith("no full collection ran")));
  EXPECT_THAT(leaks.rows, IsEmpty());
}

TEST(Leaks, OfTheSizeThatIsRuledOutAreFoundIn19RunsOf20) {
  constexpr uint64_t kInterval = 1 << 20;
  constexpr int kRuns = 400;
  testing::Random random(1);
  const auto run_with = [&](double leaked_samples) {
    Profile profile = simulate({}, kEnd);
    profile.duration = 10'000'000'000;  // The collection is not at its end.
    profile.allocation_periods.push_back({.interval = kInterval});
    const StackId stack = profile.stacks.push(kEmptyStack, 0);
    for (Nanos time = 0; time < kEnd; ++time) {
      const bool is_leak = static_cast<double>(random.below(100 * kEnd)) < 100 * leaked_samples;
      if (!is_leak && time % 40 != 0) continue;
      profile.allocations.push_back({.time = time,
                                     .died = is_leak ? kNever : time,
                                     .size = 64,
                                     .stack = stack,
                                     .type = profile.types.intern({is_leak ? "leak" : "temporary"}),
                                     .probability = 64.0F / kInterval});
    }
    const std::vector<Site> sites = group_allocations(profile, Grouping::site);
    const Leaks leaks = find_leaks(profile, sites);
    return std::pair(leaks.rows.size(), leaks.rules_out.value_or(0));
  };
  const double samples = run_with(0).second / kInterval;
  size_t found = 0;
  size_t found_if_smaller = 0;
  for (int i = 0; i < kRuns; ++i) {
    found += run_with(samples).first;
    found_if_smaller += run_with(samples / 2).first;
  }
  EXPECT_GE(found, 0.95 * kRuns);
  EXPECT_LT(found_if_smaller, 0.95 * kRuns);
}

TEST(Leaks, AreNotRuledOutForAHeapThatNoFullCollectionHasSeen) {
  const LifeModel brief = [](Nanos born) { return born; };
  Profile profile = simulate({{"temporary", brief}}, 500);
  profile.threads.push_back({.name = "worker"});
  profile.heaps.emplace_back();
  for (Allocation object : std::vector(profile.allocations)) {
    object.heap = object.thread = 1;
    profile.allocations.push_back(object);
  }
  const Leaks leaks = find_leaks(profile, group_allocations(profile, Grouping::site));
  EXPECT_THAT(leaks.doubts, ElementsAre(StartsWith("in thread worker of process 0, no full collection ran")));
}

TEST(LiveHeap, EqualsACountAtEachCollection) {
  testing::Random random(1);
  const Profile profile =
      simulate({{"any", [&](Nanos born) { return born + random.below(random.one_in(3) ? 3000 : 30); }}}, 700);
  const std::vector<LivePoint> points = live_heap(profile);
  ASSERT_EQ(points.size(), profile.heaps[0].collections.size());
  for (const LivePoint& point : points) {
    double bytes = 0;
    for (const Allocation& object : profile.allocations)
      bytes += object.time < point.time && object.died > point.time ? 800 : 0;
    EXPECT_EQ(point.bytes, bytes);
  }
}

// Over a third of these are alive at the end, and the dead alone would give too short a life.
TEST(Lifetimes, PercentilesAllowForThoseThatAreStillAlive) {
  testing::Random random(1);
  const Profile profile = simulate({{"any", [&](Nanos born) { return born + random.below(3000); }}}, 50);
  const Lifetimes lifetimes =
      summarize_lifetimes(profile, group_allocations(profile, Grouping::type).at(0).objects);
  EXPECT_GT(lifetimes.alive, 8.0 * kEnd / 3);
  EXPECT_EQ(lifetimes.alive + lifetimes.died_old + lifetimes.died_young, 8.0 * kEnd);
  EXPECT_NEAR(lifetimes.time[0].value_or(0), 1525, 75);
  EXPECT_NEAR(lifetimes.time[1].value_or(0), 2725, 75);
  EXPECT_NEAR(lifetimes.collections[0].value_or(0), 30, 2);
}

TEST(Lifetimes, HaveNoMedianWhileMostObjectsAreAlive) {
  // The one death is that of the oldest object, so the estimate falls from all to none there.
  std::vector<WeightedLength> lives = {{100, false, 1}, {10, true, 21}};
  EXPECT_EQ(percentiles_of(lives), Percentiles());
  lives = {{100, false, 11}, {10, true, 11}};
  EXPECT_EQ(percentiles_of(lives)[0], 100);
}

}  // namespace
}  // namespace jitscope::analysis
