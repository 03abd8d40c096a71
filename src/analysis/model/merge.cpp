#include "analysis/model/merge.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/load/series.h"
#include "base/error.h"

namespace jitscope::analysis {
namespace {

template <class Event, class Change>
void append(std::vector<Event>& all, std::vector<Event>& more, Change change) {
  for (Event& event : more) {
    change(event);
    all.push_back(std::move(event));
  }
}

void scale_up(Profile& profile, uint64_t scale) {
  const uint64_t factor = scale / std::exchange(profile.measure.scale, scale);
  profile.measure.quantum *= static_cast<double>(factor);
  for (Sample& sample : profile.samples) sample.weight *= factor;
}

void agree_on_measure(Profile& sum, Profile& other) {
  if (sum.samples.empty()) sum.measure = other.measure;
  if (other.samples.empty()) return;
  const Measure& ours = sum.measure;
  const Measure& theirs = other.measure;
  if (ours.name != theirs.name || ours.unit != theirs.unit) {
    throw Error(fmt::format("these files cannot be added up: one measures {} ({}), and another {} ({})",
                            ours.name, ours.unit, theirs.name, theirs.unit));
  }
  const uint64_t scale = std::max(ours.scale, theirs.scale);
  scale_up(sum, scale);
  scale_up(other, scale);
  sum.measure.quantum = std::max(ours.quantum, theirs.quantum);
}

// Moves the content of one profile into another, where everything has new numbers.
class Merger {
 public:
  Merger(Profile& sum, Profile& other) : sum_(sum), other_(other) {}

  void run() {
    agree_on_measure(sum_, other_);
    add_names();
    add_processes();
    add_code();
    add_calls();
    add_objects();
    append(sum_.samples, other_.samples, [&](Sample& sample) {
      place(sample);
      sample.stack = stacks_[sample.stack];
    });
    append(sum_.pauses, other_.pauses, [&](GcPause& pause) {
      place(pause);
      pause.kind = texts_[pause.kind];
      pause.reason = texts_[pause.reason];
    });
    append(sum_.turns, other_.turns, [&](LoopTurn& turn) { place(turn); });
    append(sum_.markers, other_.markers, [&](UserMarker& marker) {
      place(marker);
      marker.name = texts_[marker.name];
      marker.detail = texts_[marker.detail];
    });
    append(sum_.snapshots, other_.snapshots, [&](Snapshot& snapshot) { place(snapshot); });
    add_health();
  }

 private:
  template <class Event>
  void place(Event& event) const {
    event.time += delay_;
    event.thread += first_thread_;
  }

  void add_names() {
    for (TextId id = 0; id < other_.texts.size(); ++id) texts_.push_back(sum_.texts.intern(other_.texts[id]));
    for (FunctionId id = 0; id < other_.functions.size(); ++id)
      functions_.push_back(sum_.functions.intern(other_.functions[id]));
    for (FrameId id = 0; id < other_.frames.size(); ++id) {
      const Frame& frame = other_.frames[id];
      frames_.push_back(sum_.frames.intern(
          {functions_[frame.function], texts_[frame.file], frame.line, texts_[frame.tier], frame.inlined}));
    }
    for (StackId id = 1; id < other_.stacks.size(); ++id)
      stacks_.push_back(
          sum_.stacks.push(stacks_[other_.stacks[id].parent], frames_[other_.stacks[id].frame]));
  }

  void add_processes() {
    for (ProcessId id = 0; id < other_.processes.size(); ++id) {
      const Nanos end = other_.end_of_process(id);
      if (auto& record = other_.processes[id].end) record->time = sum_.session.time + delay_ + end;
    }
    append(sum_.processes, other_.processes, [&](Process& process) {
      for (ResidentPoint& point : process.resident) point.time += delay_;
    });
    append(sum_.threads, other_.threads, [&](Thread& thread) { thread.process += first_process_; });
  }

  void add_code() {
    append(sum_.loads, other_.loads, [&](CodeLoad& load) {
      place(load);
      load.function = functions_[load.function];
      load.tier = texts_[load.tier];
    });
    append(sum_.moves, other_.moves, [&](CodeMove& move) {
      move.time += delay_;
      move.process += first_process_;
    });
    append(sum_.deopts, other_.deopts, [&](Deopt& deopt) {
      place(deopt);
      deopt.function = functions_[deopt.function];
      deopt.frame = frames_[deopt.frame];
      deopt.reason = texts_[deopt.reason];
    });
    const uint64_t first_index = sum_.code_history.size();
    append(sum_.code_history, other_.code_history, [&](CodeChange& change) {
      change.time += delay_;
      change.process += first_process_;
      change.index += first_index;
      change.function = functions_[change.function];
      for (CodeLine& line : change.lines) line.file = texts_[line.file];
    });
  }

  void add_calls() {
    const auto move_call = [&](auto& call) {
      place(call);
      call.function = functions_[call.function];
    };
    append(sum_.call_totals, other_.call_totals, move_call);
    append(sum_.call_durations, other_.call_durations, move_call);
    append(sum_.slices, other_.slices, move_call);
    append(sum_.calls, other_.calls, [&](CallCount& count) {
      place(count);
      if (count.caller) count.caller = functions_[*count.caller];
      count.callee = functions_[count.callee];
    });
    sum_.untraced.merge(other_.untraced);
  }

  void add_objects() {
    const auto first_heap = static_cast<uint32_t>(sum_.heaps.size());
    const auto move_object = [&](Allocation& object) {
      place(object);
      if (!object.is_alive()) object.died += delay_;
      object.stack = stacks_[object.stack];
      object.type = sum_.types.intern(other_.types[object.type]);
      object.heap += first_heap;
    };
    append(sum_.allocations, other_.allocations, move_object);
    append(sum_.carried, other_.carried, move_object);
    append(sum_.heaps, other_.heaps, [&](Heap& heap) {
      heap.process += first_process_;
      for (Collection& collection : heap.collections) collection.time += delay_;
    });
    append(sum_.allocation_periods, other_.allocation_periods, [&](AllocationPeriod& period) {
      period.process += first_process_;
      period.from += delay_;
      period.to += delay_;
    });
  }

  void add_health() {
    add_report(sum_.file, other_.file, "");
    if (!sum_.is_imported()) sum_.imported_from = other_.imported_from;
    sum_.skipped_lines += other_.skipped_lines;
    sum_.has_times = sum_.has_times && other_.has_times;
    sum_.duration = std::max(sum_.duration, delay_ + other_.duration);
    sum_.samplers.merge(other_.samplers);
    sum_.quality.truncated += other_.quality.truncated;
    sum_.quality.broken += other_.quality.broken;
    sum_.quality.unknown_leaves += other_.quality.unknown_leaves;
    for (const std::string& warning : other_.warnings) sum_.add_warning(warning);
    for (const format::SymbolRule& rule : other_.rules) sum_.add_rule(rule);
  }

  Profile& sum_;
  Profile& other_;
  Nanos delay_ = other_.session.unix_time - std::min(other_.session.unix_time, sum_.session.unix_time);
  ProcessId first_process_ = static_cast<ProcessId>(sum_.processes.size());
  ThreadId first_thread_ = static_cast<ThreadId>(sum_.threads.size());
  std::vector<TextId> texts_;
  std::vector<FunctionId> functions_;
  std::vector<FrameId> frames_;
  std::vector<StackId> stacks_ = {kEmptyStack};
};

}  // namespace

Profile merge(std::vector<Profile> profiles) {
  // The earliest goes first, and those without a date last.
  std::vector<Profile*> order;
  order.reserve(profiles.size());
  for (Profile& profile : profiles) order.push_back(&profile);
  std::stable_sort(order.begin(), order.end(),
                   [](auto* a, auto* b) { return a->session.unix_time - 1 < b->session.unix_time - 1; });
  Profile sum = std::move(*order[0]);
  if (order.size() == 1) return sum;

  bool has_traces = !sum.traces.empty();
  for (Profile* other : std::span(order).subspan(1)) {
    has_traces = has_traces || !other->traces.empty();
    Merger(sum, *other).run();
  }
  sum.traces.clear();
  if (has_traces) sum.add_warning("exact lifetimes are left out: they are read from one recording at a time");
  std::stable_sort(sum.pauses.begin(), sum.pauses.end(),
                   [](const auto& a, const auto& b) { return a.time < b.time; });
  return sum;
}

}  // namespace jitscope::analysis
