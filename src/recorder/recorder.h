#pragma once

// Records a target into a file or a series of files.
//
// The calling thread admits processes and drains their rings (drain/). A second thread adds symbols,
// compresses and writes (output/). The kinds of target are in target/.

#include <optional>
#include <string>
#include <vector>

#include "recorder/drain/snapshot_requests.h"
#include "recorder/drain/tally.h"
#include "recorder/output/output_thread.h"
#include "recorder/target/target.h"

namespace jitscope::recorder {

struct RecordOptions {
  std::string output;
  std::vector<std::string> command;  // These two are for a LaunchedCommand.
  std::vector<std::string> programs;
  pid_t pid = 0;  // These two are for an AttachedProcess.
  bool trust_seccomp = false;
  uint32_t hz = 1000;
  bool wall = false;
  bool awaiters = false;
  bool paused = false;
  Nanos delay = 0;
  std::optional<Nanos> duration;  // With 0, an attached process only makes its snapshot.
  capture::CallOptions calls;
  Nanos min_call_duration = 0;  // Shorter calls are left out of the timeline.
  capture::AllocationOptions allocations;
  uint64_t native_interval = 0;  // The mean bytes between samples of malloc; 0 for none.
  capture::TraceOptions trace;
  SnapshotOptions snapshots;
  RotationOptions rotation;
  std::vector<format::Tag> labels;
  bool force_timer = false;
  size_t ring_size = capture::kDefaultRingSize;
};

struct RecordResult {
  Tally tally;
  OutputSummary output;
  std::string failure;  // Why the recording broke off, or "".
};

// Starts the target and records it. Returns once the file is finished, which can be long before the target
// ends. Throws Error only if the output cannot be opened or the target cannot be started; a later failure is
// in the result.
RecordResult record(const RecordOptions& options, Target& target);

}  // namespace jitscope::recorder
