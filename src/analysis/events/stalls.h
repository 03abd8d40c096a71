#pragma once

// Finds the long turns of Node's event loops, and how busy each loop was. The agent records when a turn
// starts and ends. Where a recording lacks that, turn_search.h infers it from the samples.

#include "analysis/events/time_spans.h"
#include "analysis/model/selection.h"

namespace jitscope::analysis {

constexpr Nanos kShortestStall = 20 * kMillisecond;

struct Stall {
  Nanos time = 0;
  Nanos duration = 0;
  ThreadId thread = 0;
  // The program's function that took most of it, or else Node's. Then the program's functions that called it.
  std::vector<FunctionId> stack;
  Nanos function_time = 0;
  // These three do not overlap.
  Nanos gc = 0;
  Nanos blocking = 0;
  Nanos off_cpu = 0;                        // It waited for a CPU or, without --wall, for anything.
  std::optional<FunctionId> blocking_call;  // That took the longest.
};

struct EventLoop {
  ThreadId thread = 0;
  Nanos from = 0;
  Nanos to = 0;
  TimeSpans busy;

  double utilization(Nanos start, Nanos end) const {
    return end > start ? static_cast<double>(busy.within(start, end)) / static_cast<double>(end - start) : 0;
  }
};

struct EventLoops {
  std::vector<EventLoop> loops;
  std::vector<Stall> stalls;      // Longest first.
  std::vector<Stall> unresolved;  // Likewise. Each is probably several turns.
};

bool is_node(const Process& process);

// It needs all samples, so call it before narrow(). A stall ran or was blocked for at least `shortest`.
EventLoops find_stalls(const Profile& profile, Nanos shortest = kShortestStall);

// Keeps what has a sample left in the narrowed profile.
void narrow_stalls(EventLoops& found, const Profile& narrowed, const Selection& selection);

}  // namespace jitscope::analysis
