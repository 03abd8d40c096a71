#pragma once

// Finds the long turns among the samples of one event loop.
//
// This is for a recording that does not say where a turn ends. A "visit" is a run of samples that share a
// call path. It is either one long call, or many short ones whose boundaries no sample happened to hit. Short
// calls give themselves away: now and then a sample does fall between two of them, and the path then resumes
// at once. The visits of such a path have about exponential lengths, so one counts as a turn only if it is
// far longer than its neighbours. Otherwise the search goes on among the paths that it calls.

#include <span>

#include "analysis/model/profile.h"

namespace jitscope::analysis {

struct LoopStep {
  Nanos start = 0;
  Nanos end = 0;
  Nanos busy = 0;    // The thread is known to have run, or to have been blocked.
  Nanos weight = 0;  // The sample's, and that of samples without a stack just before it.
  StackId path = kEmptyStack;
  bool follows_idle = false;
  bool follows_return = false;  // The callback of the step before is known to have returned.
  bool follows_gap = false;     // The thread was off the CPU before it, and may have been idle.
  const Sample* sample = nullptr;
};

struct StepRange {
  size_t first = 0;
  size_t end = 0;
  Nanos busy = 0;
};

// Both are in order of time.
struct FoundTurns {
  std::vector<StepRange> turns;
  std::vector<StepRange> unresolved;  // Each is as long as a turn, but is probably several.
};

FoundTurns find_turns(std::span<const LoopStep> steps, const StackTable& paths, Nanos least_busy);

}  // namespace jitscope::analysis
