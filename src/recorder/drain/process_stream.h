#pragma once

// The recorder's end of one recorded process. It owns the process's socket and shared memory, checks the
// records in its ring, and queues them for the output thread. Only the draining thread uses it.

#include <memory>
#include <optional>
#include <set>

#include "capture/transport/drain.h"
#include "capture/transport/protocol.h"
#include "capture/transport/resident_size.h"
#include "format/snapshot_records.h"
#include "recorder/drain/tally.h"
#include "recorder/drain/unmapped_code.h"
#include "recorder/output/output_thread.h"
#include "recorder/target/process_watch.h"

namespace jitscope::recorder {

struct SnapshotProgress {
  bool is_busy = false;  // A request is pending, or its records are not drained yet.
  uint64_t made = 0;
  uint64_t failed = 0;
  std::string last_failure;
};

class ProcessStream final : private capture::Drain::Sink {
 public:
  ProcessStream(uint32_t id, const format::Process& process, Descriptor socket,
                std::unique_ptr<capture::Channel> channel, OutputThread& output, Tally& tally);

  ProcessStream(const ProcessStream&) = delete;
  ProcessStream& operator=(const ProcessStream&) = delete;
  ~ProcessStream() { ask_to_stop(); }

  pid_t pid() const { return pid_; }
  const ProcessWatch& watch() const { return watch_; }

  // Returns how long the next drain() can wait. If it is needed sooner, socket_fd() becomes readable.
  Nanos prepare_to_sleep();

  // Whether the process has started another since the last call.
  bool take_news_of_child();

  // Returns false if the process cannot make snapshots.
  bool request_snapshot();
  const SnapshotProgress& snapshots() const { return snapshots_; }
  bool is_inside_snapshot() const { return !open_snapshots_.empty(); }

  // `order` is null if the process has been sampling since it started.
  void start_sampling(const capture::StartSampling* order);

  // Asks the process to take no samples until start_sampling(). has_paused() tells when it has obeyed.
  void pause_sampling();
  bool has_paused() const { return channel_->state().uncounted_cpu == 0 || is_exiting() || has_hung_up(); }

  void add_start_up(const capture::Request& request);

  // Takes the process's calls, and reads its CPU clock as it ends. Call it whenever socket_fd() or watch() is
  // readable.
  void wake(bool is_socket_readable);
  int socket_fd() const { return has_seen_hang_up_ ? -1 : socket_->get(); }

  Nanos cpu_time() const { return drain_->cpu_time(); }

  // Whether the process has ended, called exec, or stopped recording.
  bool has_hung_up(int timeout_ms = 0) const;

  // The same, but false while it runs its exit handlers.
  bool has_left() const { return has_hung_up() && !is_exiting(); }

  // Whether the agent of an attached process is still reporting the existing code.
  bool is_preparing() const { return channel_->state().is_preparing != 0; }

  // Tells the process that the seccomp filters which it has from us let it set its threads' scheduling.
  void trust_own_filters();

  // Lets the process return from jitscope_attach. To sample from the start, call start_sampling() first.
  void welcome(Nanos min_call_duration);

  void drain();

  // Asks the agent to stop, and waits until it has or the deadline has passed.
  void ask_to_stop();
  void await_stop(Nanos deadline);

  // Ends the stream in this file of a series. It continues in the next.
  void end_part();

  // These write the last records of the stream.
  void finish_ended(std::optional<int> wait_status, bool was_interrupted);
  void finish(format::Ending ending, uint32_t signal = 0, uint32_t status = 0);

 private:
  bool write(format::RecordType type, std::string_view payload) override;
  void write(const format::Sample& sample) override;
  void write(const format::Allocation& allocation) override;
  void follow_runtime(std::string_view runtime);
  bool change_runtime(std::string_view payload);
  bool inspect(format::RecordType type, std::string_view payload);
  void end_snapshot(const format::SnapshotEnd& end);
  void report_corruption();
  bool is_exiting() const { return channel_->state().exited != 0; }
  void add_exit();

  uint32_t id_;
  pid_t pid_;
  std::shared_ptr<const Descriptor> socket_;  // The output thread borrows it to send frame rules.
  ProcessWatch watch_;
  std::shared_ptr<capture::Channel> channel_;  // The output thread borrows it to ring its bell.
  OutputThread& output_;
  Tally& tally_;
  std::optional<capture::Drain> drain_;        // Made late: its records must follow the process record.
  std::shared_ptr<PerfFileWatch> perf_files_;  // Only tasks on the output thread may call it.
  std::optional<UnmappedCode> unmapped_;
  capture::ResidentSizeWatch resident_size_{pid_};
  SnapshotProgress snapshots_;
  std::set<uint32_t> open_snapshots_;
  Nanos last_cpu_ = 0;  // The process's CPU clock, as last read during its exit.
  uint32_t children_ = 0;
  bool has_seen_hang_up_ = false;
  bool has_order_ = false;
  bool is_sampling_ = false;
  bool reported_corruption_ = false;
};

}  // namespace jitscope::recorder
