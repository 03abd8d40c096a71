#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "recorder/drain/process_stream.h"
#include "recorder/drain/snapshot_requests.h"
#include "recorder/output/file_series.h"

namespace jitscope::recorder {

struct RecordOptions {
  std::string output;
  std::vector<std::string> command;
  uint32_t hz = 1000;
  bool wall = false;
  bool paused = false;
  Nanos delay = 0;
  std::optional<Nanos> duration;
  capture::CallOptions calls;
  Nanos min_call_duration = 0;  // On the timeline.
  capture::AllocationOptions allocations;
  capture::TraceOptions trace;
  SnapshotOptions snapshots;
  RotationOptions rotation;
  std::vector<format::Tag> labels;
  std::vector<std::string> programs;  // To record although they have no agent, wherever they start.
  bool force_timer = false;
  size_t ring_size = capture::kDefaultRingSize;
};

struct RecordResult {
  Tally tally;
  uint64_t file_size = 0;  // Of all files that are kept.
  uint64_t files = 0;      // That were written.
  bool replaced_a_file = false;
  std::string failure;  // Why the recording broke off, or "".
};

// Runs the command and records it; returns its status as a shell would give it. `report` is called once,
// when the file is finished, which can be long before the program ends. Throws only before the program
// runs: LaunchError if it cannot be started, and Error if it could not be recorded.
int record(const RecordOptions& options, const std::function<void(const RecordResult&)>& report);

}  // namespace jitscope::recorder
