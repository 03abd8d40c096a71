#include "analysis/events/loop_steps.h"

namespace jitscope::analysis {
namespace {

// Kernel time reaches the samples up to a scheduler tick late.
constexpr Nanos kKernelDelay = 4 * kMillisecond;
// On a crowded CPU, a thread runs and then waits for about these times at most.
constexpr Nanos kLongestTimeSlice = 16 * kMillisecond;
constexpr Nanos kLongestRunQueueWait = 50 * kMillisecond;
// Under --wall, only a stopped process or a missing file leaves so long without a sample.
constexpr Nanos kLongestWallGap = kSecond;

Nanos gap_before(std::span<const LoopStep> steps, size_t index) {
  const Nanos elapsed = index > 0 ? steps[index].end - steps[index - 1].end : 0;
  return elapsed - std::min(elapsed, steps[index].busy);
}

// Without --wall, an idle thread and one that waits for a CPU both leave a gap. The scheduler's gaps are
// short, and so are the runs between them.
void mark_idle_gaps(std::span<LoopStep> steps, Nanos spacing) {
  std::vector<std::pair<size_t, Nanos>> runs;  // The first step of each, and its time.
  for (size_t i = 0; i < steps.size(); ++i) {
    if (i == 0 || gap_before(steps, i) > spacing * 3 / 2) runs.emplace_back(i, 0);
    runs.back().second += steps[i].busy;
  }
  for (size_t run = 1; run < runs.size(); ++run) {
    LoopStep& step = steps[runs[run].first];
    const Nanos gap = gap_before(steps, runs[run].first);
    const auto [shorter, longer] = std::minmax(runs[run - 1].second, runs[run].second);
    const bool may_be_preempted =
        gap <= kLongestRunQueueWait &&
        (gap <= kLongestTimeSlice ? shorter : longer) <= kLongestTimeSlice + spacing;
    step.follows_gap = true;
    step.follows_idle = step.follows_idle || (gap > 2 * spacing + kKernelDelay && !may_be_preempted);
  }
}

}  // namespace

Nanos sample_spacing(std::span<const Sample* const> samples) {
  std::vector<Nanos> weights;
  for (const Sample* sample : samples) {
    if (sample->activity == Activity::running) weights.push_back(sample->weight);
  }
  if (weights.empty()) return kMillisecond;
  const auto median = weights.begin() + std::ssize(weights) / 2;
  std::nth_element(weights.begin(), median, weights.end());
  return *median;
}

std::vector<LoopStep> loop_steps(std::span<const Sample* const> samples, const LoopStacks& stacks,
                                 const TimeSpans& pauses, bool is_wall, Nanos spacing) {
  using Place = LoopStacks::Place;
  std::vector<LoopStep> steps;
  Nanos stackless = 0;  // CPU time since the last step.
  Nanos last_time = 0;
  bool was_idle = true;
  for (const Sample* sample : samples) {
    const Place place = stacks[sample->stack].place;
    if (place == Place::unknown) {
      if (sample->activity <= Activity::collecting) stackless += sample->weight;
      continue;
    }
    Nanos earlier = std::exchange(last_time, sample->time);
    const Nanos used = sample->weight + std::exchange(stackless, 0);
    if (place == Place::before_loop || place == Place::script) {
      was_idle = true;
      continue;
    }
    // A collection can wait for its helper threads, and then has few samples. The samples beside it get the
    // rest.
    if (const Nanos end = pauses.last_before(earlier).second;
        !was_idle && end > earlier && end < sample->time) {
      steps.back().busy += end - earlier;
      steps.back().end = earlier = end;
    }
    const auto [pause_start, pause_end] = pauses.last_before(sample->time);
    const bool follows_pause = pause_end > earlier && pause_end + 2 * spacing + kKernelDelay >= sample->time;
    // A sample stands for the time before it.
    const Nanos elapsed = sample->time - earlier;
    const Nanos busy = std::max(std::min(used, elapsed + kKernelDelay),
                                follows_pause ? sample->time - std::max(pause_start, earlier) : 0);
    LoopStep step{.start = sample->time - std::min(elapsed, busy),
                  .end = sample->time,
                  .busy = busy,
                  .weight = used,
                  .path = stacks[sample->stack].path,
                  .follows_idle = was_idle || (is_wall && elapsed > used + kLongestWallGap),
                  .sample = sample};
    step.follows_return =
        place == Place::program && !steps.empty() &&
        stacks[steps.back().sample->stack].dispatch_tiers != stacks[sample->stack].dispatch_tiers;
    // A brief idle wait only interrupts a series of short turns.
    was_idle = is_idle(step) && sample->weight > 3 * spacing;
    steps.push_back(step);
  }
  if (!is_wall) mark_idle_gaps(steps, spacing);
  return steps;
}

}  // namespace jitscope::analysis
