#include "common/survivor_tracker.h"

#include <gtest/gtest.h>
#include <malloc.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>
#include <tuple>
#include <vector>

namespace jitscope::runtimes {
namespace {

struct PlainHandle {
  uint64_t id;
  uint64_t looks = 0;
};

struct HandleWithKey {
  uint64_t id;
  uint64_t looks = 0;
  uint64_t key = 0;
};

// Runs random operations on a tracker and on a plain map, and compares what the C API's watcher receives.
template <class Handle>
class TrackerModel {
 public:
  explicit TrackerModel(uint64_t seed) : random_(seed) {
    const jitscope_sampling all{.struct_size = sizeof all, .mode = JITSCOPE_SAMPLE_ALL};
    EXPECT_EQ(jitscope_watch_allocations(&all, on_event, this), JITSCOPE_OK);
  }
  TrackerModel(const TrackerModel&) = delete;
  TrackerModel& operator=(const TrackerModel&) = delete;
  ~TrackerModel() { jitscope_watch_allocations(nullptr, nullptr, nullptr); }

  void step() {
    const uint64_t choice = random_() % 100;
    if (choice < 45) {
      // A large burst fills more than one batch of reports.
      for (uint64_t count = choice == 0 ? 1500 : random_() % 12; count > 0; --count) add();
    } else if (choice < 75) {
      sweep(choice < 65);
    } else if (choice < 98) {
      remove();
    } else {
      const Outcome outcome = any_outcome();
      tracker_.clear(outcome);
      while (!objects_.empty()) end(objects_.begin()->first, outcome);
    }
    compare();
  }

 private:
  using Event = std::tuple<uint64_t, jitscope_object_event_type, uint64_t>;

  struct Object {
    Handle handle;
    bool is_young;
  };

  static constexpr uint64_t kKeys = 3000;

  static void on_event(void* self, const jitscope_object_event* event) {
    EXPECT_TRUE(event->move == nullptr || event->move->in_nursery == 0);
    static_cast<TrackerModel*>(self)->reported_.emplace(event->id, event->type,
                                                        event->move != nullptr ? event->move->address : 0);
  }

  Outcome any_outcome() { return static_cast<Outcome>(random_() % 3); }

  void end(uint64_t id, Outcome outcome) {
    objects_.erase(id);
    if (outcome == Outcome::alive) return;
    expected_.emplace(id, outcome == Outcome::freed ? JITSCOPE_OBJECT_FREED : JITSCOPE_OBJECT_ABANDONED, 0);
  }

  void end_by_key(uint64_t key, Outcome outcome) {
    const auto found = std::find_if(objects_.begin(), objects_.end(),
                                    [&](const auto& entry) { return entry.second.handle.key == key; });
    if (found != objects_.end()) end(found->first, outcome);
  }

  void add() {
    Object object{{random_() % 20 == 0 ? 0 : ++last_id_}, random_() % 4 != 0};
    const uint64_t id = object.handle.id;
    if constexpr (KeyedHandle<Handle>) {
      object.handle.key = random_() % kKeys;
      if (id != 0) end_by_key(object.handle.key, Outcome::abandoned);
    }
    tracker_.add(id, object.handle, object.is_young);
    if (id != 0) objects_.emplace(id, object);
  }

  void sweep(bool of_young) {
    std::map<uint64_t, ObjectState> states;
    for (const auto& [id, object] : objects_) {
      if (object.is_young == of_young)
        states[id] = {static_cast<ObjectState::Kind>(random_() % 3), random_()};
    }
    const auto look = [&](Handle& handle) {
      ++handle.looks;
      return states.at(handle.id);
    };
    of_young ? tracker_.sweep_young(look) : tracker_.sweep_old(look);
    for (const auto& [id, state] : states) {
      Object& object = objects_.at(id);
      ++object.handle.looks;
      if (state.kind == ObjectState::kDead) {
        end(id, Outcome::freed);
      } else if (state.kind == ObjectState::kOld && object.is_young) {
        object.is_young = false;
        expected_.emplace(id, JITSCOPE_OBJECT_MOVED, state.address);
      }
    }
  }

  void remove() {
    if constexpr (KeyedHandle<Handle>) {
      const bool is_known = !objects_.empty() && random_() % 4 != 0;
      const uint64_t key = is_known
                               ? std::next(objects_.begin(), random_() % objects_.size())->second.handle.key
                               : random_() % kKeys;
      const Outcome outcome = any_outcome();
      tracker_.remove(key, outcome);
      end_by_key(key, outcome);
      EXPECT_EQ(tracker_.find(key), nullptr);
    }
  }

  void compare() {
    ASSERT_EQ(std::exchange(reported_, {}), std::exchange(expected_, {}));
    std::multiset<std::tuple<uint64_t, bool, uint64_t>> held;
    std::multiset<std::tuple<uint64_t, bool, uint64_t>> wanted;
    for (const auto& entry : tracker_.young()) held.emplace(entry.id, true, entry.handle.looks);
    for (const auto& entry : tracker_.old()) held.emplace(entry.id, false, entry.handle.looks);
    for (const auto& [id, object] : objects_) {
      wanted.emplace(id, object.is_young, object.handle.looks);
      if constexpr (KeyedHandle<Handle>) {
        const auto* entry = tracker_.find(object.handle.key);
        ASSERT_TRUE(entry != nullptr && entry->id == id);
        ASSERT_EQ(tracker_.is_young(object.handle.key), object.is_young);
      }
    }
    ASSERT_EQ(held, wanted);
  }

  std::mt19937_64 random_;
  SurvivorTracker<Handle> tracker_;
  std::map<uint64_t, Object> objects_;
  uint64_t last_id_ = 0;
  std::multiset<Event> reported_;
  std::multiset<Event> expected_;
};

template <class Handle>
void compare_tracker_with_model() {
  for (uint64_t seed = 1; seed <= 8; ++seed) {
    TrackerModel<Handle> model(seed);
    for (int step = 0; step < 200; ++step)
      ASSERT_NO_FATAL_FAILURE(model.step()) << "seed " << seed << ", step " << step;
  }
}

TEST(SurvivorTracker, ReportsWhatANaiveModelDoes) { compare_tracker_with_model<PlainHandle>(); }

TEST(SurvivorTracker, ReportsWhatANaiveModelDoesWithKeys) { compare_tracker_with_model<HandleWithKey>(); }

TEST(SurvivorTracker, SweepsWithoutAllocatingOrFreeing) {
  SurvivorTracker<uint64_t> tracker;
  for (uint64_t id = 1; id <= 20'000; ++id) tracker.add(id, id, true);
  const size_t before = mallinfo2().uordblks;
  tracker.sweep_young([](uint64_t id) { return id % 2 == 0 ? ObjectState::old(id) : ObjectState::dead(); });
  const size_t promoted = tracker.old().size();
  tracker.sweep_old([](uint64_t /*id*/) { return ObjectState::dead(); });
  EXPECT_EQ(mallinfo2().uordblks, before);
  EXPECT_EQ(promoted, 10'000U);
  EXPECT_EQ(tracker.all().size(), 0U);
}

}  // namespace
}  // namespace jitscope::runtimes
