#pragma once

// Lays the samples of one Node thread out in time, and decides where the thread was idle.

#include "analysis/events/loop_stacks.h"
#include "analysis/events/time_spans.h"
#include "analysis/events/turn_search.h"

namespace jitscope::analysis {

// The usual time between two samples of a running thread.
Nanos sample_spacing(std::span<const Sample* const> samples);

// `samples` are in order of time. Those outside the loop, and those without a stack, get no step.
std::vector<LoopStep> loop_steps(std::span<const Sample* const> samples, const LoopStacks& stacks,
                                 const TimeSpans& pauses, bool is_wall, Nanos spacing);

// Under --wall: the loop waits for events.
inline bool is_idle(const LoopStep& step) {
  return step.sample->activity == Activity::waiting && step.path == kEmptyStack;
}

}  // namespace jitscope::analysis
