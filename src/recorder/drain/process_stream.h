#pragma once

#include <memory>
#include <optional>

#include "capture/transport/drain.h"
#include "capture/transport/protocol.h"
#include "recorder/drain/perf_file_watch.h"
#include "recorder/drain/unmapped_code.h"
#include "recorder/target/process_watch.h"
#include "symbols/annotator.h"
#include "symbols/glob_matches.h"

namespace jitscope::recorder {

// What the user is told when the recording ends.
struct Tally {
  uint32_t processes = 0;
  uint64_t samples = 0;
  Nanos sampled_time = 0;
  uint64_t calls = 0;
  symbols::GlobMatches globs;
  uint64_t allocations = 0;
  uint64_t snapshots = 0;
  uint32_t traces = 0;
  uint64_t lost = 0;
  bool complete = true;
  std::vector<std::string> warnings;  // Each once.

  // Returns false for a repeat.
  bool add_warning(std::string_view message);
};

struct Sinks {
  format::Writer& writer;
  symbols::Annotator& annotator;
  Tally& tally;
};

// Of one process.
struct SnapshotProgress {
  bool is_busy = false;  // A request is not served yet, or its records not drained.
  uint64_t made = 0;
  uint64_t failed = 0;
  std::string last_failure;
};

// The recorder's end of one attached process: it moves the process's records into the file.
class ProcessStream final : private capture::Drain::Sink {
 public:
  ProcessStream(uint32_t id, const format::Process& process, Descriptor socket,
                std::unique_ptr<capture::Channel> channel, const Sinks& sinks);

  pid_t pid() const { return pid_; }
  const ProcessWatch& watch() const { return watch_; }
  bool is_busy() const { return drain_->is_busy(); }

  // Returns false if the process has no hook for it.
  bool request_snapshot();
  const SnapshotProgress& snapshots() const { return snapshots_; }

  // `order` is null for a process that had it from its start.
  void start_sampling(const capture::StartSampling* order);

  void add_start_up(const capture::Request& request);
  Nanos cpu_time() const { return drain_->cpu_time(); }

  // It has ended, called exec, or stopped recording.
  bool has_hung_up(int timeout_ms = 0) const;

  // Lets the process go on from jitscope_attach. If sampling is to be on from the start, start it first.
  void welcome(Nanos min_call_duration);

  void drain();

  // Asks the agent to stop, and waits until it has or the deadline has passed.
  void ask_to_stop();
  void await_stop(Nanos deadline);

  // Before the next file of a series.
  void end_part();

  // These write the last records of the stream.
  void finish_ended(std::optional<int> wait_status, bool was_interrupted);
  void finish(format::Ending ending, uint32_t signal = 0);

 private:
  bool write(format::RecordType type, std::string_view payload) override;
  void write(const format::Sample& sample) override;
  void write(const format::Allocation& allocation) override;
  void follow_runtime(std::string_view runtime);
  void note_code(format::RecordType type, std::string_view payload);
  void report_corruption();
  void warn(const std::string& message);

  uint32_t id_;
  pid_t pid_;
  Descriptor socket_;
  ProcessWatch watch_;
  std::unique_ptr<capture::Channel> channel_;
  Sinks sinks_;
  std::optional<capture::Drain> drain_;  // It writes records, which must follow that of the process.
  std::optional<PerfFileWatch> perf_files_;
  std::optional<UnmappedCode> unmapped_;
  SnapshotProgress snapshots_;
  bool is_sampling_ = false;
  bool reported_corruption_ = false;
};

}  // namespace jitscope::recorder
