#include "analysis/load/event_replay.h"

#include <algorithm>

namespace jitscope::analysis {

void EventReplay::add(const format::SnapshotBegin& record) {
  state_.process().open_snapshots[record.number] = profile_.snapshots.size();
  profile_.snapshots.push_back({state_.since_start(record.time), 0, state_.thread(record.tid).id,
                                state_.stream(), record.number, 0, record.is_secondary, file_});
}

void EventReplay::add(const format::SnapshotData& record) {
  const auto open = state_.process().open_snapshots.find(record.number);
  if (open != state_.process().open_snapshots.end())
    profile_.snapshots[open->second].size += record.bytes.size();
}

void EventReplay::add(const format::SnapshotEnd& record) {
  profile_.processes[state_.process().id].snapshot_cpu += record.cpu_time;
  const auto open = state_.process().open_snapshots.extract(record.number);
  if (open.empty()) return;
  Snapshot& snapshot = profile_.snapshots[open.mapped()];
  snapshot.duration = std::max(state_.since_start(record.time), snapshot.time) - snapshot.time;
  snapshot.failure =
      record.failure.empty() && record.size != snapshot.size ? "a part of it was lost" : record.failure;
}

void EventReplay::add(const format::Marker& record) {
  ThreadReplay& replay = state_.thread(record.tid);
  // A program may give a marker any time, so markers do not make the recording longer.
  const Nanos time = std::max(record.time, profile_.session.time) - profile_.session.time;
  auto& open = replay.open_spans;
  if (record.phase != format::MarkerPhase::end) {
    const bool is_span = record.phase == format::MarkerPhase::begin;
    if (is_span) open[record.depth] = profile_.markers.size();
    profile_.markers.push_back(
        {time, {}, replay.id, profile_.add_text(record.name), profile_.add_text(record.detail), is_span});
  } else if (const auto span = open.find(record.depth); span != open.end()) {
    UserMarker& marker = profile_.markers[span->second];
    marker.duration = std::max(time, marker.time) - marker.time;
    marker.is_open = false;
    open.erase(span, open.end());
  }
}

void EventReplay::add(const format::GcBegin& record) {
  state_.process().code.apply(record);
  ThreadReplay& replay = state_.thread(record.tid);
  const GcPause pause{state_.since_start(record.time), 0, replay.id, profile_.add_text(record.kind),
                      profile_.add_text(record.reason)};
  // A pause does not nest in one of its own kind, so that one's end was lost.
  std::erase_if(replay.open_pauses, [&](const GcPause& open) { return open.kind == pause.kind; });
  replay.open_pauses.push_back(pause);
}

void EventReplay::add(const format::GcEnd& record) {
  state_.process().code.apply(record);
  std::vector<GcPause>& open = state_.thread(record.tid).open_pauses;
  if (open.empty()) return;
  GcPause& pause = profile_.pauses.emplace_back(open.back());
  pause.duration = std::max(state_.since_start(record.time), pause.time) - pause.time;
  if (!record.reason.empty()) pause.reason = profile_.add_text(record.reason);
  if (!record.kind.empty()) pause.kind = profile_.add_text(record.kind);
  open.pop_back();
}

void EventReplay::add(const format::LoopTurn& record) {
  const Nanos end = state_.since_start(record.time);
  const Nanos duration = std::min(record.duration, end);
  profile_.turns.push_back({end - duration, duration, state_.thread(record.tid).id});
}

void EventReplay::finish() {
  std::stable_sort(profile_.pauses.begin(), profile_.pauses.end(),
                   [](const GcPause& a, const GcPause& b) { return a.time < b.time; });
}

}  // namespace jitscope::analysis
