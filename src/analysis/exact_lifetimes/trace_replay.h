#pragma once

// Feeds the heap trace records of a recording to the Merlin algorithm, and passes the lifetimes to a sink.

#include <map>
#include <optional>

#include "analysis/exact_lifetimes/merlin.h"
#include "analysis/model/profile.h"

namespace jitscope::analysis {

// Gets the objects of heap traces while a recording is read, so that they need not be kept.
class LifeSink {
 public:
  virtual ~LifeSink() = default;

  // Each allocation of the process, in order.
  virtual void on_allocation(ProcessId /*process*/, const AllocationPoint& /*at*/) {}
  virtual void on_life(const Profile& /*profile*/, const Life& /*life*/) {}
};

// Runs the trace of each process through an engine, and fills Profile::traces.
class TraceReplay {
 public:
  // `unknown` describes an object whose allocation was not recorded. Without a sink, events are skipped.
  TraceReplay(Profile& profile, LifeSink* sink, std::function<Merlin::Birth()> unknown)
      : profile_(profile), sink_(sink), unknown_(std::move(unknown)) {}

  // Whether the allocations of the process belong here.
  bool takes(ProcessId process) const { return sink_ != nullptr && processes_.contains(process); }

  void add(ProcessId process, const format::TraceBegin& record);
  void add(ProcessId process, uint64_t id, const Merlin::Birth& birth);
  void add(ProcessId process, const format::TraceEvents& record);
  void add(ProcessId process, const format::ObjectEvents& record, Nanos time);

  // For an object whose type became known after its allocation. `cut` fits its stack to the type.
  void retype(ProcessId process, uint64_t id, uint32_t type, const std::function<StackId(StackId)>& cut);

  void finish(ProcessId process);
  void finish();

 private:
  struct State {
    Merlin engine;
    NumberMap<Merlin::Birth> waiting;  // By id, for their events.
    std::optional<Merlin::Birth> unknown;
    bool is_broken = false;
  };

  void pass_on(ProcessId process, Life life);
  Merlin::Birth birth_of(State& state, uint64_t id);

  Profile& profile_;
  LifeSink* sink_;
  std::function<Merlin::Birth()> unknown_;
  std::map<ProcessId, State> processes_;
  std::map<ProcessId, NumberMap<Nanos>> promotions_;  // By id, until the object goes to the sink.
  std::vector<format::TraceEvent> events_;            // Of one record.
};

}  // namespace jitscope::analysis
