#include "analysis/model/selection.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "base/error.h"

namespace jitscope::analysis {
namespace {

bool has_name(const Thread& thread, const std::string& wanted) {
  return thread.name == wanted || thread.name.starts_with(wanted + ' ') ||
         std::to_string(thread.tid) == wanted;
}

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

void focus(Profile& profile, const std::string& pattern) {
  const std::vector<bool> matches = match_functions(profile, pattern);
  std::vector<bool> has_match(profile.stacks.size());
  for (StackId id = 1; id < has_match.size(); ++id) {
    const StackTable::Node& node = profile.stacks[id];
    has_match[id] = has_match[node.parent] || matches[profile.frames[node.frame].function];
  }
  std::erase_if(profile.samples, [&](const Sample& sample) { return !has_match[sample.stack]; });
  erase_objects(profile, [&](const Allocation& object) { return !has_match[object.stack]; });
  std::erase_if(profile.slices, [&](const CallSlice& slice) { return !matches[slice.function]; });
  profile.focus = matches;
  std::erase_if(profile.loads, [&](const CodeLoad& load) { return !matches[load.function]; });
  std::erase_if(profile.deopts, [&](const Deopt& deopt) {
    return !matches[deopt.function] && !matches[profile.frames[deopt.frame].function];
  });
}

RE2 compile(const std::string& pattern) {
  if (const std::string error = pattern_error(pattern); !error.empty())
    throw Error(fmt::format("{} is not a regular expression: {}", pattern, error));
  return {pattern, RE2::Quiet};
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
  const RE2 expression = compile(selection.type);
  std::vector<bool> matches(profile.types.size());
  for (uint32_t id = 0; id < matches.size(); ++id)
    matches[id] = RE2::PartialMatch(profile.types[id].name, expression);
  erase_objects(profile, [&](const Allocation& object) { return !matches[object.type]; });
}

}  // namespace

void narrow(Profile& profile, const Selection& selection) {
  if (!profile.has_times && (selection.from != 0 || selection.to != UINT64_MAX))
    throw Error(fmt::format("--from and --to need times, and this {} file has none", profile.imported_from));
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
  if (!selection.focus.empty()) focus(profile, selection.focus);
}

ObjectFilter::ObjectFilter(Selection selection)
    : selection_(std::move(selection)),
      type_(selection_.type.empty() ? nullptr : new RE2(compile(selection_.type))),
      focus_(selection_.focus.empty() ? nullptr : new RE2(compile(selection_.focus))) {}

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
  if (!focus_) return true;
  for (auto id = static_cast<FunctionId>(functions_.size()); id < profile.functions.size(); ++id)
    functions_.push_back(RE2::PartialMatch(profile.functions[id].name, *focus_));
  for (auto id = static_cast<StackId>(stacks_.size()); id <= born.stack; ++id) {
    const StackTable::Node& node = profile.stacks[id];
    stacks_.push_back(stacks_[node.parent] || functions_[profile.frames[node.frame].function]);
  }
  return stacks_[born.stack];
}

std::vector<bool> match_functions(const Profile& profile, const std::string& pattern) {
  const RE2 expression = compile(pattern);
  std::vector<bool> matches(profile.functions.size());
  for (FunctionId id = 0; id < matches.size(); ++id)
    matches[id] = RE2::PartialMatch(profile.functions[id].name, expression);
  return matches;
}

std::string pattern_error(const std::string& pattern) { return RE2(pattern, RE2::Quiet).error(); }

}  // namespace jitscope::analysis
