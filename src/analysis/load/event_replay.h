#pragma once

// Replays the events that have a beginning and an end: GC pauses, the host's markers and heap snapshots. It
// pairs the two records, and adds one entry to the profile.

#include <string>

#include "analysis/load/replay_state.h"
#include "format/snapshot_records.h"

namespace jitscope::analysis {

class EventReplay {
 public:
  EventReplay(Profile& profile, ReplayState& state) : profile_(profile), state_(state) {}

  // A snapshot's content is read later, so its entry names the file that holds it.
  void start_file(const std::string& name) { file_ = name; }

  void add(const format::GcBegin& record);
  void add(const format::GcEnd& record);
  void add(const format::LoopTurn& record);
  void add(const format::Marker& record);
  void add(const format::SnapshotBegin& record);
  void add(const format::SnapshotData& record);
  void add(const format::SnapshotEnd& record);

  void finish();

 private:
  Profile& profile_;
  ReplayState& state_;
  std::string file_;
};

}  // namespace jitscope::analysis
