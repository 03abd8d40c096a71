#include "analysis/model/selection.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "analysis/model/code_pattern.h"
#include "analysis/model/marker_range.h"
#include "base/error.h"

namespace jitscope::analysis {
namespace {

bool has_name(const Thread& thread, const std::string& wanted) {
  return thread.name == wanted || thread.name.starts_with(wanted + ' ') ||
         std::to_string(thread.tid) == wanted;
}

template <class Predicate>
void erase_objects(Profile& profile, Predicate is_unwanted) {
  std::erase_if(profile.allocations, is_unwanted);
  std::erase_if(profile.carried, is_unwanted);
}

// The leak check must see that new native blocks replace those from before the span.
void carry_earlier_blocks(Profile& profile, Nanos from) {
  for (Allocation& object : profile.allocations) {
    object.is_carried = object.is_native && object.time < from;
    if (object.is_carried) profile.carried.push_back(object);
  }
  std::erase_if(profile.allocations, [](const Allocation& object) { return object.is_carried; });
}

// Drops what has a match, or else what has none.
void filter_code(Profile& profile, const std::string& text, bool keeps_matches) {
  CodePattern pattern(text);
  const auto drops_stack = [&](const auto& event) {
    return pattern.is_on(profile, event.stack) != keeps_matches;
  };
  const auto drops = [&](FunctionId function) { return pattern.matches(profile, function) != keeps_matches; };
  std::erase_if(profile.samples, drops_stack);
  erase_objects(profile, drops_stack);
  std::erase_if(profile.slices, [&](const CallSlice& slice) { return drops(slice.function); });
  profile.focus.resize(profile.functions.size(), true);
  for (FunctionId id = 0; id < profile.focus.size(); ++id)
    profile.focus[id] = profile.focus[id] && !drops(id);
  std::erase_if(profile.loads, [&](const CodeLoad& load) { return drops(load.function); });
  std::erase_if(profile.deopts, [&](const Deopt& deopt) {
    return (pattern.matches(profile, deopt.function) ||
            pattern.matches(profile, profile.frames[deopt.frame].function)) != keeps_matches;
  });
}

// What happens after the span is not known in it.
void narrow_heaps(Profile& profile, const Selection& selection) {
  profile.selected_until = selection.to;
  for (std::vector<Allocation>* objects : {&profile.allocations, &profile.carried}) {
    for (Allocation& object : *objects) {
      if (object.died >= selection.to) object.died = Allocation::kNever;
    }
  }
  for (Heap& heap : profile.heaps)
    std::erase_if(heap.collections,
                  [&](const Collection& collection) { return collection.time >= selection.to; });
  for (AllocationPeriod& period : profile.allocation_periods) {
    period.from = std::max(period.from, selection.from);
    period.to = std::max(std::min(period.to, selection.to), period.from);
    if (selection.pid && profile.processes[period.process].identity.pid != *selection.pid)
      period.to = period.from;
  }
  if (selection.type.empty()) return;
  const RE2 expression = compile_pattern(selection.type);
  std::vector<bool> matches(profile.types.size());
  for (uint32_t id = 0; id < matches.size(); ++id)
    matches[id] = RE2::PartialMatch(profile.types[id].name, expression);
  erase_objects(profile, [&](const Allocation& object) { return !matches[object.type]; });
}

}  // namespace

std::vector<bool> select_threads(const Profile& profile, const Selection& selection) {
  std::set<uint32_t> pids;
  for (const Process& process : profile.processes) pids.insert(process.identity.pid);
  if (selection.pid && !pids.contains(*selection.pid)) {
    throw Error(
        fmt::format("the recording has no process {}; it has: {}", *selection.pid, fmt::join(pids, ", ")));
  }
  std::vector<bool> selected(profile.threads.size());
  std::set<std::string> names;
  for (ThreadId id = 0; id < selected.size(); ++id) {
    if (selection.pid && profile.pid_of(id) != *selection.pid) continue;
    names.insert(profile.threads[id].name);
    selected[id] = selection.thread.empty() || has_name(profile.threads[id], selection.thread);
  }
  if (!selection.thread.empty() && std::find(selected.begin(), selected.end(), true) == selected.end()) {
    throw Error(
        fmt::format("the recording has no thread {}; it has: {}", selection.thread, fmt::join(names, ", ")));
  }
  return selected;
}

Selection narrow(Profile& profile, Selection selection) {
  if (!profile.has_times && selection.has_range())
    throw Error(fmt::format("--from and --to need times, and this {} file has none", profile.imported_from));
  if (selection.has_markers()) selection = resolve_markers(profile, selection).selection;
  const std::vector<bool> threads = select_threads(profile, selection);
  const auto is_out_of_time = [&](Nanos time) { return time < selection.from || time >= selection.to; };
  const auto is_outside = [&](const auto& event) {
    return !threads[event.thread] || is_out_of_time(event.time);
  };
  std::erase_if(profile.samples, is_outside);
  std::erase_if(profile.loads, is_outside);
  std::erase_if(profile.deopts, is_outside);
  std::erase_if(profile.pauses, is_outside);
  std::erase_if(profile.markers, is_outside);
  std::erase_if(profile.calls, is_outside);
  std::erase_if(profile.call_totals, is_outside);
  std::erase_if(profile.call_durations, is_outside);
  std::erase_if(profile.slices, [&](const CallSlice& slice) {
    return is_outside(slice) || slice.duration < selection.min_duration;
  });
  carry_earlier_blocks(profile, selection.from);
  erase_objects(profile, [&](const Allocation& object) {
    return object.is_native && object.is_carried ? !threads[object.thread] || object.died < selection.from
                                                 : is_outside(object);
  });
  std::erase_if(profile.snapshots, is_outside);
  narrow_heaps(profile, selection);
  const auto is_other_process = [&](ProcessId id) {
    return selection.pid && profile.processes[id].identity.pid != *selection.pid;
  };
  std::erase_if(profile.moves, [&](const CodeMove& move) {
    return is_out_of_time(move.time) || is_other_process(move.process);
  });
  // Code from before the span is still there in it.
  std::erase_if(profile.code_history, [&](const CodeChange& change) {
    return change.time >= selection.to || is_other_process(change.process);
  });
  if (!selection.focus.empty()) filter_code(profile, selection.focus, true);
  if (!selection.ignore.empty()) filter_code(profile, selection.ignore, false);
  return selection;
}

ObjectFilter::ObjectFilter(Selection selection)
    : selection_(std::move(selection)),
      type_(selection_.type.empty() ? nullptr : new RE2(compile_pattern(selection_.type))),
      focus_(selection_.focus.empty() ? nullptr : new CodePattern(selection_.focus)),
      ignore_(selection_.ignore.empty() ? nullptr : new CodePattern(selection_.ignore)) {}

ObjectFilter::~ObjectFilter() = default;

bool ObjectFilter::keeps(const Profile& profile, const Life& life) {
  const AllocationPoint& born = life.born;
  if (born.time < selection_.from || born.time >= selection_.to ||
      (selection_.pid && profile.pid_of(born.thread) != *selection_.pid) ||
      (!selection_.thread.empty() && !has_name(profile.threads[born.thread], selection_.thread))) {
    return false;
  }
  if (type_) {
    for (auto id = static_cast<uint32_t>(types_.size()); id <= life.type; ++id)
      types_.push_back(RE2::PartialMatch(profile.types[id].name, *type_));
    if (!types_[life.type]) return false;
  }
  return (!focus_ || focus_->is_on(profile, born.stack)) &&
         (!ignore_ || !ignore_->is_on(profile, born.stack));
}

std::vector<bool> match_functions(const Profile& profile, const std::string& pattern) {
  const RE2 expression = compile_pattern(pattern);
  std::vector<bool> matches(profile.functions.size());
  for (FunctionId id = 0; id < matches.size(); ++id)
    matches[id] = RE2::PartialMatch(profile.functions[id].name, expression);
  return matches;
}

std::string pattern_error(const std::string& pattern) { return RE2(pattern, RE2::Quiet).error(); }

}  // namespace jitscope::analysis
