#pragma once

// Computes when each object of a heap trace was last reachable. One instance serves one process.
//
// The Merlin algorithm of Hertz, Blackburn, Moss, McKinley and Stefanović.
//
// An object is stamped whenever it loses a reference. Nothing changes an unreachable object, so it was last
// reachable at the latest stamp among the objects that lead to it. A pass marks from the roots, and then from
// each stamp, latest first; whatever it marks has its time. Stamps are kept as a log, which is in order
// without sorting. A pass runs when the log is as long as the heap, not at each collection, so many small
// collections of a large heap cost no more than a few.

#include <functional>
#include <optional>

#include "analysis/exact_lifetimes/ephemerons.h"
#include "analysis/exact_lifetimes/life.h"
#include "format/trace_records.h"

namespace jitscope::analysis {

class Merlin {
 public:
  // Gets each object once, some time after it was freed, or at the end.
  using Sink = std::function<void(const Life&)>;

  // What the trace does not say of a birth.
  struct Birth {
    uint32_t type = 0;
    Nanos time = 0;
    StackId stack = kEmptyStack;
    uint32_t thread = 0;
    uint32_t heap = 0;
    bool is_young = false;
  };

  static constexpr size_t kShortestLog = size_t{1} << 15;

  Merlin(TraceSummary summary, Sink sink, size_t shortest_log = kShortestLog);

  // `birth` is for an event of that kind.
  void apply(const format::TraceEvent& event, const Birth& birth);

  // Changes nothing. Calls for many events in a row overlap their cache misses.
  void expect(const format::TraceEvent& event) const;

  // Of the object with this id of the host's. Null if it is not born yet, or has gone to the sink.
  Life* life_of(uint64_t id);

  // The final mark.
  void finish();

  const TraceSummary& summary() const { return summary_; }

 private:
  // What events and marking need.
  struct Node {
    uint64_t key = 0;
    Slots slots;
    uint64_t stamped = 0;  // The period of its last stamp.
    uint32_t generation = 1;
    uint32_t roots = 0;
    uint32_t pass = 0;  // The last that marked it.
    bool is_freed = false;
    bool is_watched = false;
  };

  struct Details {
    Life life;
    AllocationPoint freed;
    Nanos dead_since = Life::kNever;  // The time of the allocation after life.last.
    uint64_t freed_position = 0;
    uint64_t marked = 0;  // The clock of the host's last mark that reached it, and of the first one after.
    uint64_t missed = 0;
  };

  enum class Reached : uint8_t { earlier, now, at_exit };

  struct Stamp {
    uint32_t index : 31;
    uint32_t is_ephemeron : 1;
  };

  struct Period {
    AllocationPoint at;
    size_t first_stamp;
  };

  uint32_t add_object(uint64_t key);
  void born(uint64_t key, uint64_t size, uint64_t id, const Birth& birth);
  void store(uint64_t key, uint64_t slot, uint64_t old_key, uint64_t new_key);
  void change_root(uint64_t old_key, uint64_t new_key);
  void revive(uint64_t key, bool is_only_regained);
  void set_ephemeron(uint64_t table_key, uint64_t slot, uint64_t key, uint64_t value);
  void move(uint64_t from, uint64_t to);
  void apply_moves();
  void free(ObjectRef object);
  void note_mark(uint64_t key);
  void end_mark();
  void forgive_misses(ObjectRef revived);

  // Null for the key 0, and for an unknown one, which is reported with `what`.
  ObjectRef find(uint64_t key, const char* what);
  ObjectRef find_object(uint64_t key, const char* what);
  bool exists(ObjectRef object) const { return nodes_[object.index].generation == object.generation; }
  void claim(uint64_t key, ObjectRef object, const char* what);
  void report(uint64_t position, const char* what, uint64_t key);

  void stamp(uint32_t index);
  void begin_period();
  void run_pass(bool is_final);
  void sort_indexes();
  void reach(ObjectRef object);
  void spread(const AllocationPoint& at, Reached when, Nanos next_time = Life::kNever);
  void retire(uint32_t index);

  TraceSummary summary_;
  Sink sink_;
  size_t shortest_log_;

  std::vector<Node> nodes_;  // The first stands for null.
  std::vector<Details> details_;
  std::vector<uint32_t> used_;
  std::vector<uint32_t> unused_;
  NumberMap<ObjectRef> by_key_;
  std::optional<NumberMap<uint32_t>> by_id_;  // Most traces never need it.
  Ephemerons ephemerons_;

  bool is_collecting_ = false;
  std::vector<std::pair<ObjectRef, uint64_t>> moves_;

  std::vector<Stamp> log_;
  std::vector<Period> periods_;  // Each allocation starts one, and so does a pass.
  uint64_t period_ = 0;
  uint32_t pass_ = 0;
  std::vector<uint32_t> reached_;
  std::vector<uint32_t> just_dead_;  // Their dead_since is the time of the next allocation.
  uint64_t pass_cost_ = 0;
  uint64_t revival_work_ = 0;
};

}  // namespace jitscope::analysis
