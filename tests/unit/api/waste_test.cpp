#include "analysis/exact_lifetimes/waste.h"

#include "support/api_test.h"
#include "support/random.h"

namespace jitscope::testing {
namespace {

// A generational heap in which each object is held by one root, and whose collector promotes at an age.
class RootedHeap {
 public:
  struct Object {
    uint64_t id = 0;
    uint64_t size = 0;
    size_t site = 0;
    bool is_young = false;
    uint64_t age = 0;                        // In collections that it met while it was reachable.
    std::optional<uint64_t> promoted_at;     // Its age then.
    std::optional<uint64_t> last_reachable;  // These two are indexes of objects.
    std::optional<uint64_t> freed_after;
  };

  static constexpr std::array kSites = {"short", "middle", "long", "large"};

  explicit RootedHeap(uint64_t seed) : random_(seed), tenure_(1 + seed % 2) {}

  const std::vector<Object>& objects() const { return objects_; }

  void step() {
    if (random_.one_in(300)) return collect(random_.one_in(5));
    const size_t site = random_.below(kSites.size());
    const jitscope_function function{text(kSites[site])};
    Object object{.size = 16 + 8 * random_.below(100), .site = site, .is_young = site != 3};
    const jitscope_allocation allocation{.struct_size = sizeof allocation,
                                         .probability = 1,
                                         .size = object.size,
                                         .flags = object.is_young ? JITSCOPE_IN_NURSERY : 0U,
                                         .functions = &function,
                                         .function_count = 1};
    ASSERT_EQ(jitscope_object_allocated(&allocation, &object.id), JITSCOPE_OK);
    jitscope_trace_born(object.id, object.size, object.id);
    held_.push_back(objects_.size());
    objects_.push_back(object);
    // The more roots a site has, the longer its objects live.
    const auto [root, is_new] =
        roots_.try_emplace({site, random_.below(1 + 150 * site * site)}, held_.back());
    jitscope_trace_root(is_new ? 0 : objects_[root->second].id, object.id);
    if (!is_new) objects_[std::exchange(root->second, held_.back())].last_reachable = held_.back();
  }

 private:
  void collect(bool is_full) {
    std::vector<jitscope_move> moves;
    jitscope_trace_collection_begin();
    std::erase_if(held_, [&](size_t index) {
      Object& object = objects_[index];
      const bool is_old = !object.is_young || object.promoted_at;
      if (!object.last_reachable) {
        if (++object.age >= tenure_ && !is_old) object.promoted_at = object.age;
        // A full collection compacts the old generation.
        if (is_old ? is_full : object.promoted_at.has_value()) moves.push_back({object.id, 0, 0});
      } else if (is_full || !is_old) {
        jitscope_trace_freed(&object.id, 1);
        object.freed_after = objects_.size() - 1;
      }
      return object.freed_after.has_value();
    });
    jitscope_trace_collection_end();
    jitscope_objects_moved(moves.data(), moves.size());
    jitscope_heap_collected(0, is_full ? 1 : 0);
  }

  Random random_;
  uint64_t tenure_;
  std::vector<Object> objects_;
  std::vector<size_t> held_;
  std::map<std::pair<size_t, uint64_t>, size_t> roots_;
};

struct AllocationTimes final : analysis::LifeSink {
  void on_allocation(analysis::ProcessId /*process*/, const analysis::AllocationPoint& at) override {
    times.push_back(at.time);
  }

  std::vector<Nanos> times;
};

using WasteOfATrace = ApiTest;

TEST_F(WasteOfATrace, EqualsThatOfANaiveModel) {
  for (uint64_t seed = 0; seed < 4; ++seed) {
    start();
    ASSERT_EQ(jitscope_heap_trace_begin(0), JITSCOPE_OK);
    RootedHeap heap(seed);
    for (int i = 0; i < 40'000; ++i) heap.step();  // Enough for several passes of the analysis.
    ASSERT_EQ(jitscope_stop(JITSCOPE_OUTPUT_RECORDING), JITSCOPE_OK);
    const auto read = [&](analysis::LifeSink& sink) {
      std::istringstream input(streams.content("profile.jitscope"));
      return analysis::load_profile(input, "test", {.lives = &sink});
    };
    AllocationTimes clock;
    read(clock);
    analysis::Waste waste({}, analysis::Grouping::function);
    const analysis::Profile profile = read(waste);
    ASSERT_THAT(profile.warnings, ::testing::IsEmpty());

    // By whether it is the group of the promoted, the site, and the place of the drop.
    using Key = std::tuple<bool, std::string, std::string>;
    std::map<Key, analysis::WasteSum> expected;
    const auto& objects = heap.objects();
    for (const RootedHeap::Object& object : objects) {
      if (!object.last_reachable) continue;
      double seconds = 0;
      for (uint64_t at = *object.last_reachable + 1; at < object.freed_after.value_or(objects.size() - 1);
           ++at)
        seconds += static_cast<double>(clock.times[at + 1] - clock.times[at]) / 1e9;
      for (const bool is_promoted : {false, true}) {
        if (is_promoted && (!object.promoted_at || object.age - *object.promoted_at >= 2)) continue;
        analysis::WasteSum& sum = expected[{is_promoted, RootedHeap::kSites[object.site],
                                            RootedHeap::kSites[objects[*object.last_reachable].site]}];
        sum = {sum.count + 1, sum.bytes + object.size,
               sum.byte_seconds + static_cast<double>(object.size) * seconds};
      }
    }

    size_t rows = 0;
    for (const bool is_promoted : {false, true}) {
      const auto group = is_promoted ? &analysis::WasteSite::promoted : &analysis::WasteSite::dead;
      double above = HUGE_VAL;
      for (const analysis::WasteSite* site : waste.ranked(group)) {
        EXPECT_LE((site->*group).sum.byte_seconds, std::exchange(above, (site->*group).sum.byte_seconds));
        for (const auto& [places, sum] : waste.drops_of(site->*group)) {
          const Key key{is_promoted, profile.functions[site->site.places[0].function].name,
                        profile.functions[places->front().function].name};
          const analysis::WasteSum& truth = expected[key];
          EXPECT_EQ(std::pair(sum.count, sum.bytes), std::pair(truth.count, truth.bytes)) << seed;
          EXPECT_NEAR(sum.byte_seconds, truth.byte_seconds, 1e-9 * truth.byte_seconds) << seed;
          ++rows;
        }
      }
    }
    EXPECT_EQ(rows, expected.size());
    EXPECT_GT(waste.total_promoted().count, 1000U);
  }
}

}  // namespace
}  // namespace jitscope::testing
