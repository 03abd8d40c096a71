#include "analysis/load/call_replay.h"

#include <algorithm>

#include "analysis/model/text.h"

namespace jitscope::analysis {

void CallReplay::name(ProcessId process, uint32_t id, symbols::SourceFunction function) {
  names_[{process, id}] = std::move(function);
}

void CallReplay::add(const format::NotTraced& record) {
  profile_.untraced.insert({valid_utf8(record.function.name), valid_utf8(record.function.file),
                            record.function.line, valid_utf8(record.reason)});
}

void CallReplay::add(const format::Calls& record, Nanos time, ThreadId thread) {
  for (const format::FunctionTime& row : record.functions) {
    profile_.call_totals.push_back({time, thread, row.function, row.total});
  }
  for (const format::FunctionDurations& row : record.durations)
    profile_.call_durations.push_back({time, thread, row.function, row.longest, row.counts});
  for (const format::CallEdge& edge : record.edges) {
    const auto caller = edge.caller != format::kNoFunction ? std::optional(edge.caller) : std::nullopt;
    profile_.calls.push_back({time, thread, caller, edge.callee, edge.calls, edge.self, edge.total});
  }
}

void CallReplay::add(const format::CallEvents& record, Nanos time, ThreadId thread) {
  Timeline& timeline = timelines_[thread];
  for (const format::CallEvent& event : record.events) {
    time += event.elapsed;
    timeline.time = std::max(timeline.time, time);
    close(timeline, event.depth);
    if (event.function == format::kNoFunction) continue;
    timeline.open.push_back(profile_.slices.size());
    profile_.slices.push_back({timeline.time, 0, thread, event.function, event.depth});
  }
}

void CallReplay::close(Timeline& timeline, uint32_t depth) {
  for (; !timeline.open.empty() && profile_.slices[timeline.open.back()].depth >= depth;
       timeline.open.pop_back()) {
    CallSlice& slice = profile_.slices[timeline.open.back()];
    slice.duration = timeline.time - slice.time;
  }
}

void CallReplay::finish(const std::function<FunctionId(const symbols::SourceFunction&)>& intern) {
  for (std::string& warning : globs_.warnings()) profile_.warnings.push_back(std::move(warning));
  for (auto& [thread, timeline] : timelines_) {
    timeline.time = std::max(timeline.time, profile_.end_of(thread));
    close(timeline, 0);
  }
  std::map<std::pair<ProcessId, uint32_t>, FunctionId> functions;
  const auto resolve = [&](ThreadId thread, FunctionId& id) {
    const auto [entry, is_new] = functions.try_emplace({profile_.threads[thread].process, id});
    if (is_new) entry->second = intern(names_[entry->first]);
    id = entry->second;
  };
  for (CallTotal& row : profile_.call_totals) resolve(row.thread, row.function);
  for (CallDurations& row : profile_.call_durations) resolve(row.thread, row.function);
  for (CallSlice& slice : profile_.slices) resolve(slice.thread, slice.function);
  for (CallCount& row : profile_.calls) {
    if (row.caller) resolve(row.thread, *row.caller);
    resolve(row.thread, row.callee);
  }
}

}  // namespace jitscope::analysis
