#include "analysis/events/stalls.h"

#include <map>
#include <numeric>

#include "analysis/cpu/attribution.h"
#include "analysis/events/loop_steps.h"

namespace jitscope::analysis {
namespace {

constexpr Nanos kFewestSamples = 4;

template <class Key>
std::pair<Key, Nanos> heaviest(const std::map<Key, Nanos>& times) {
  return *std::max_element(times.begin(), times.end(),
                           [](const auto& a, const auto& b) { return a.second < b.second; });
}

// A step counts where most of it lies.
StepRange steps_between(std::span<const LoopStep> steps, Nanos start, Nanos end) {
  const auto first_from = [&](Nanos time) -> size_t {
    return std::ranges::partition_point(
               steps, [&](const LoopStep& step) { return std::midpoint(step.start, step.end) < time; }) -
           steps.begin();
  };
  StepRange range{first_from(start), first_from(end)};
  for (size_t i = range.first; i < range.end; ++i) range.busy += is_idle(steps[i]) ? 0 : steps[i].busy;
  return range;
}

// Turns are inferred only where the recording does not have them.
std::vector<LoopStep> without_recorded(std::vector<LoopStep> steps, std::span<const LoopTurn> recorded) {
  if (recorded.empty()) return steps;
  const StepRange known =
      steps_between(steps, recorded.front().time, recorded.back().time + recorded.back().duration);
  for (size_t i = known.first; i < known.end; ++i) steps[i].path = kEmptyStack;
  return steps;
}

class LoopReader {
 public:
  explicit LoopReader(const Profile& profile) : profile_(profile), stacks_(profile), attribution_(profile) {}

  void read(ThreadId thread, std::span<const Sample* const> samples, const TimeSpans& pauses,
            std::span<const LoopTurn> recorded, Nanos shortest, EventLoops& result) const {
    const Nanos spacing = sample_spacing(samples);
    const std::vector<LoopStep> steps = loop_steps(samples, stacks_, pauses, profile_.session.wall, spacing);
    if (steps.empty()) return;
    const Nanos least_part = std::max(shortest / 2, kFewestSamples * spacing);
    const FoundTurns found = find_turns(without_recorded(steps, recorded), stacks_.paths(), least_part);
    std::vector<StepRange> turns = with_their_jobs(found.turns, steps);
    const auto describe_all = [&](const std::vector<StepRange>& ranges, std::vector<Stall>& stalls) {
      for (const StepRange& range : ranges) {
        if (std::min(range.busy, steps[range.end - 1].end - steps[range.first].start) >= shortest)
          stalls.push_back(
              describe(steps, range, steps[range.first].start, steps[range.end - 1].end, pauses));
      }
    };
    describe_all(turns, result.stalls);
    describe_all(found.unresolved, result.unresolved);
    for (const LoopTurn& turn : recorded) {
      const StepRange range = steps_between(steps, turn.time, turn.time + turn.duration);
      if (range.first == range.end || std::min(range.busy, turn.duration) < shortest) continue;
      result.stalls.push_back(describe(steps, range, turn.time, turn.time + turn.duration, pauses));
      turns.push_back(range);
    }
    std::sort(turns.begin(), turns.end(), [](const auto& a, const auto& b) { return a.first < b.first; });

    // Nothing says when a worker ended, but the main loop lasts as long as its process.
    const bool is_main = profile_.threads[thread].tid == profile_.pid_of(thread);
    const Nanos end = std::max(is_main ? profile_.end_of(thread) : 0, steps.back().end);
    result.loops.push_back({thread, steps.front().start, end,
                            profile_.session.wall ? waking_spans(steps) : running_spans(steps, turns)});
  }

 private:
  FunctionId function_at(StackId stack) const {
    return profile_.frames[profile_.stacks[stack].frame].function;
  }

  // Joins a callback and the jobs that ran right after it.
  std::vector<StepRange> with_their_jobs(const std::vector<StepRange>& parts,
                                         std::span<const LoopStep> steps) const {
    std::vector<StepRange> turns;
    for (const StepRange& part : parts) {
      if (!turns.empty() && turns.back().end == part.first && !steps[part.first].follows_idle) {
        const LoopStacks::Stack& before = stacks_[steps[part.first - 1].sample->stack];
        const LoopStacks::Stack& after = stacks_[steps[part.first].sample->stack];
        if (after.runs_jobs && !before.runs_jobs && after.callback == before.callback) {
          turns.back() = {turns.back().first, part.end, turns.back().busy + part.busy};
          continue;
        }
      }
      turns.push_back(part);
    }
    return turns;
  }

  // A weight can reach back past the sample before, as when kernel time comes late. In both of these it then
  // fills the time after its sample instead, so that the sum stays right.

  // The CPU time, and the whole of each turn.
  static TimeSpans running_spans(std::span<const LoopStep> steps, std::span<const StepRange> turns) {
    TimeSpans busy;
    Nanos covered = 0;
    for (size_t i = 0; i < steps.size(); ++i) {
      while (!turns.empty() && turns.front().end <= i) turns = turns.subspan(1);
      const bool goes_on = !turns.empty() && turns.front().first < i;
      const Nanos start = std::max(covered, goes_on ? steps[i - 1].end : steps[i].start);
      covered = std::max(steps[i].end, goes_on ? start : start + std::max(steps[i].busy, steps[i].weight));
      busy.add(start, covered);
    }
    return busy;
  }

  // Under --wall, all but the idle time.
  static TimeSpans waking_spans(std::span<const LoopStep> steps) {
    TimeSpans busy;
    Nanos covered = 0;
    for (size_t i = 0; i < steps.size(); ++i) {
      const LoopStep& step = steps[i];
      if (step.follows_idle && (i == 0 || !is_idle(steps[i - 1]))) covered = std::max(covered, step.start);
      const Nanos idle = is_idle(step) ? step.sample->weight : 0;
      const Nanos end = std::max(covered, step.end - std::min(step.end, idle));
      busy.add(covered, end);
      covered = end + idle;
    }
    return busy;
  }

  // The part of the stack that ends in the function to blame.
  StackId blamed(StackId stack) const {
    const LoopStacks::Stack& place = stacks_[stack];
    if (place.script != kEmptyStack) return place.program != kEmptyStack ? place.program : place.script;
    // The entry to the collector, or else Node's callback, says more than the innermost native function.
    for (; profile_.stacks[stack].parent != kEmptyStack; stack = profile_.stacks[stack].parent) {
      const StackId parent = profile_.stacks[stack].parent;
      const bool enters_gc =
          attribution_.tier_of(stack) == tier::kGc && attribution_.tier_of(parent) != tier::kGc;
      if (enters_gc || stacks_[parent].path == kEmptyStack) break;
    }
    return stack;
  }

  void blame(Stall& stall, std::span<const LoopStep> steps) const {
    const bool has_program = std::any_of(steps.begin(), steps.end(), [&](const LoopStep& step) {
      return stacks_[step.sample->stack].program != kEmptyStack;
    });
    std::map<FunctionId, Nanos> functions;
    std::map<StackId, Nanos> stacks;
    for (const LoopStep& step : steps) {
      if (has_program && stacks_[step.sample->stack].program == kEmptyStack) continue;
      functions[function_at(blamed(step.sample->stack))] += step.busy;
      stacks[blamed(step.sample->stack)] += step.busy;
    }
    const std::pair<FunctionId, Nanos> most = heaviest(functions);
    stall.function_time = std::min(most.second, stall.duration);
    std::erase_if(stacks, [&](const auto& entry) { return function_at(entry.first) != most.first; });
    for (StackId id = heaviest(stacks).first; id != kEmptyStack;
         id = stacks_[profile_.stacks[id].parent].program)
      stall.stack.push_back(function_at(id));
  }

  Stall describe(std::span<const LoopStep> all, const StepRange& range, Nanos start, Nanos end,
                 const TimeSpans& pauses) const {
    const std::span<const LoopStep> steps = all.subspan(range.first, range.end - range.first);
    Stall stall{start, end - start, steps.front().sample->thread};
    blame(stall, steps);
    stall.gc = pauses.within(start, end);
    Nanos running = 0;
    std::map<FunctionId, Nanos> calls;
    for (const LoopStep& step : steps) {
      const Sample& sample = *step.sample;
      const FunctionId call = stacks_[sample.stack].blocking_call;
      const bool is_gc = attribution_.tier_of(sample.stack) == tier::kGc;
      if (sample.activity == Activity::collecting || pauses.within(step.end - 1, step.end) > 0) continue;
      if (is_gc) {
        stall.gc += sample.weight;  // Incremental marking is no pause.
      } else if (call != LoopStacks::kNone || sample.activity == Activity::waiting) {
        stall.blocking += sample.weight;
        calls[call != LoopStacks::kNone ? call : function_at(sample.stack)] += sample.weight;
      } else {
        running += sample.weight;
      }
      running += step.weight - sample.weight;
    }
    if (!calls.empty()) stall.blocking_call = heaviest(calls).first;
    // Weights are estimates, and can add up to a little more than the time that passed.
    stall.gc = std::min(stall.gc, stall.duration);
    stall.blocking = std::min(stall.blocking, stall.duration - stall.gc);
    const Nanos rest = stall.duration - stall.gc - stall.blocking;
    stall.off_cpu = rest - std::min(rest, running);
    return stall;
  }

  const Profile& profile_;
  LoopStacks stacks_;
  Attribution attribution_;
};

}  // namespace

bool is_node(const Process& process) { return process.identity.runtime == "node"; }

EventLoops find_stalls(const Profile& profile, Nanos shortest) {
  if (profile.is_imported() || !profile.measure.is_time()) return {};
  // Node's helper threads have loops too.
  std::vector<bool> has_loop;
  has_loop.reserve(profile.threads.size());
  for (const Thread& thread : profile.threads)
    has_loop.push_back(is_node(profile.processes[thread.process]) && runs_script(thread));
  std::map<ThreadId, std::vector<const Sample*>> samples;
  for (const Sample& sample : profile.samples) {
    if (has_loop[sample.thread]) samples[sample.thread].push_back(&sample);
  }
  if (samples.empty()) return {};
  std::map<ThreadId, TimeSpans> pauses;
  for (const GcPause& pause : profile.pauses)
    pauses[pause.thread].add(pause.time, pause.time + pause.duration);
  std::map<ThreadId, std::vector<LoopTurn>> recorded;
  for (const LoopTurn& turn : profile.turns) recorded[turn.thread].push_back(turn);

  const LoopReader reader(profile);
  EventLoops result;
  for (auto& [thread, own] : samples) {
    const auto by_time = [](const Sample* a, const Sample* b) { return a->time < b->time; };
    if (!std::is_sorted(own.begin(), own.end(), by_time)) std::stable_sort(own.begin(), own.end(), by_time);
    std::ranges::stable_sort(recorded[thread], {}, &LoopTurn::time);
    reader.read(thread, own, pauses[thread], recorded[thread], shortest, result);
  }
  for (std::vector<Stall>* stalls : {&result.stalls, &result.unresolved})
    std::stable_sort(stalls->begin(), stalls->end(),
                     [](const Stall& a, const Stall& b) { return a.duration > b.duration; });
  return result;
}

void narrow_stalls(EventLoops& found, const Profile& narrowed, const Selection& selection) {
  if (found.loops.empty()) return;
  std::vector<std::vector<Nanos>> times(narrowed.threads.size());
  for (const Sample& sample : narrowed.samples) times[sample.thread].push_back(sample.time);
  for (std::vector<Nanos>& own : times) {
    if (!std::is_sorted(own.begin(), own.end())) std::sort(own.begin(), own.end());
  }
  for (std::vector<Stall>* stalls : {&found.stalls, &found.unresolved}) {
    std::erase_if(*stalls, [&](const Stall& stall) {
      const auto next = std::upper_bound(times[stall.thread].begin(), times[stall.thread].end(), stall.time);
      return next == times[stall.thread].end() || *next > stall.time + stall.duration;
    });
  }
  for (EventLoop& loop : found.loops) {
    loop.from = std::max(loop.from, selection.from);
    loop.to = std::min(loop.to, selection.to);
  }
  std::erase_if(found.loops,
                [&](const EventLoop& loop) { return times[loop.thread].empty() || loop.from >= loop.to; });
}

}  // namespace jitscope::analysis
