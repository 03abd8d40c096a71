#include "recorder/drain/process_stream.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>

#include "base/clock.h"
#include "format/record_dispatch.h"
#include "format/snapshot_records.h"
#include "recorder/target/agents.h"
#include "recorder/target/sampler_probe.h"

namespace jitscope::recorder {

using format::Ending;
using format::RecordType;

bool Tally::add_warning(std::string_view message) {
  if (std::find(warnings.begin(), warnings.end(), message) != warnings.end()) return false;
  warnings.emplace_back(message);
  return true;
}

ProcessStream::ProcessStream(uint32_t id, const format::Process& process, Descriptor socket,
                             std::unique_ptr<capture::Channel> channel, const Sinks& sinks)
    : id_(id),
      pid_(static_cast<pid_t>(process.pid)),
      socket_(std::move(socket)),
      watch_(pid_),
      channel_(std::move(channel)),
      sinks_(sinks) {
  channel_->state().tried_filters = filters_that_tolerate_scheduling();
  sinks_.writer.write(id_, process);
  drain_.emplace(*channel_, static_cast<capture::Drain::Sink&>(*this), sinks_.writer, id_);
  follow_runtime(process.runtime);
  if (process.runtime != format::kNoRuntime) return;
  perf_files_.emplace(
      pid_, [this](const format::ForeignCode& code) { sinks_.writer.write(id_, code); },
      [this](const std::string& message) { warn(message); });
}

// A host of the C API can remove its own code, and may give it addresses that are in no mapping.
void ProcessStream::follow_runtime(std::string_view runtime) {
  const auto known = agents();
  if (std::none_of(known.begin(), known.end(), [&](const Agent& agent) { return agent.runtime == runtime; }))
    return;
  unmapped_.emplace(
      [this] {
        return UnmappedCode::Mappings{read_file(fmt::format("/proc/{}/maps", pid_)).value_or(""), now()};
      },
      [this](const format::CodeRemoved& record) {
        std::string payload;
        format::encode(payload, record);
        sinks_.annotator.write(id_, format::CodeRemoved::kType, payload);
      });
}

void ProcessStream::note_code(RecordType type, std::string_view payload) {
  format::dispatch_record<format::CodeAdded>(
      type, payload, [&](const auto& code) { unmapped_->note(code.time, code.start); });
  format::dispatch_record<format::CodeMoved>(type, payload,
                                             [&](const auto& move) { unmapped_->note(move.time, move.to); });
}

void ProcessStream::warn(const std::string& message) {
  if (sinks_.tally.add_warning(message)) sinks_.writer.write(0, format::Warning{message});
}

void ProcessStream::start_sampling(const capture::StartSampling* order) {
  if (order != nullptr) capture::send_message(socket_, *order);
  is_sampling_ = true;
  if (capture::CallDrain* calls = drain_->calls()) calls->resume();
}

void ProcessStream::add_start_up(const capture::Request& request) {
  drain_->add_start_up(request.process.time, request.main_thread, request.start_up_cpu);
}

bool ProcessStream::request_snapshot() {
  if (channel_->state().takes_snapshots == 0) return false;
  channel_->state().request_snapshot();
  snapshots_.is_busy = true;
  return true;
}

void ProcessStream::welcome(Nanos min_call_duration) {
  capture::CallDrain* calls = drain_->calls();
  if (calls == nullptr) return;
  calls->set_min_duration(min_call_duration);
  calls->acknowledge();
}

void ProcessStream::drain() {
  // After an exec, the calls that were open would go on gathering time.
  if (capture::CallDrain* calls = drain_->calls(); calls != nullptr && has_hung_up()) calls->pause();
  const capture::ChannelState& state = channel_->state();
  if (snapshots_.is_busy && (state.snapshot_requests_served == state.snapshot_requests || has_hung_up()))
    snapshots_.is_busy = false;
  drain_->drain();
  report_corruption();
  if (!perf_files_) return;
  perf_files_->poll_if_due();
  if (is_sampling_)
    perf_files_->send_frame_rules([&](const auto& rules) { return capture::send_message(socket_, rules); });
}

void ProcessStream::end_part() {
  if (perf_files_) perf_files_->poll();
  drain_->end_part();
}

void ProcessStream::report_corruption() {
  if (!drain_->is_corrupt() || std::exchange(reported_corruption_, true)) return;
  warn(fmt::format("process {} overwrote its buffer, so its recording stops there", pid_));
  ask_to_stop();
}

bool ProcessStream::write(RecordType type, std::string_view payload) {
  if (format::Process process; type == RecordType::process) {
    // It has loaded a runtime after all.
    if (!perf_files_ || !format::decode_record(payload, process)) return false;
    perf_files_.reset();
    follow_runtime(process.runtime);
    process.pid = pid_;
    sinks_.writer.write(id_, process);
    return true;
  }
  if (format::Warning warning; type == RecordType::warning && format::decode_record(payload, warning)) {
    sinks_.tally.add_warning(warning.message);
  }
  if (format::SnapshotEnd end; type == RecordType::snapshot_end && format::decode_record(payload, end)) {
    ++(end.failure.empty() ? snapshots_.made : snapshots_.failed);
    if (end.failure.empty()) ++sinks_.tally.snapshots;
    if (!end.failure.empty()) snapshots_.last_failure = end.failure;
  }
  if (format::CallGlob glob; type == RecordType::call_glob && format::decode_record(payload, glob))
    sinks_.tally.globs.add(glob);
  if (type == RecordType::not_traced)
    sinks_.tally.add_warning("some code is not traced; `jitscope calls` lists it");
  if (type == RecordType::trace_begin) ++sinks_.tally.traces;
  if (unmapped_) note_code(type, payload);
  return sinks_.annotator.write(id_, type, payload);
}

void ProcessStream::write(const format::Sample& sample) {
  sinks_.annotator.write(id_, sample);
  ++sinks_.tally.samples;
  sinks_.tally.sampled_time += sample.head.weight;
}

void ProcessStream::write(const format::Allocation& allocation) {
  sinks_.annotator.write(id_, allocation);
  ++sinks_.tally.allocations;
}

void ProcessStream::ask_to_stop() {
  if (capture::CallDrain* calls = drain_->calls()) calls->pause();
  shutdown(socket_.get(), SHUT_WR);
}

bool ProcessStream::has_hung_up(int timeout_ms) const {
  pollfd hang_up{socket_.get(), POLLIN, 0};
  return poll(&hang_up, 1, timeout_ms) > 0;
}

void ProcessStream::await_stop(Nanos deadline) {
  while (now() < deadline && !has_hung_up(5)) drain();
}

void ProcessStream::finish_ended(std::optional<int> wait_status, bool was_interrupted) {
  if (wait_status && WIFSIGNALED(*wait_status)) {
    const int signal = WTERMSIG(*wait_status);
    const bool was_asked = signal == SIGINT || signal == SIGTERM || signal == SIGHUP || signal == SIGPIPE;
    return finish(was_asked ? Ending::interrupted : Ending::killed, signal);
  }
  if (wait_status || channel_->state().exited != 0) return finish(Ending::exited);
  finish(was_interrupted ? Ending::interrupted : Ending::cut);
}

void ProcessStream::finish(Ending ending, uint32_t signal) {
  if (perf_files_) perf_files_->finish(ending != Ending::running && ending != Ending::replaced);
  sinks_.tally.lost += drain_->finish(ending, signal);
  report_corruption();
  sinks_.annotator.close_stream(id_);
  if (const capture::CallDrain* calls = drain_->calls()) sinks_.tally.calls += calls->written();
  if (drain_->lost_calls() > 0)
    sinks_.tally.add_warning("some calls were not recorded; `jitscope info` says why");
  if (!format::is_complete(ending) || drain_->is_corrupt()) sinks_.tally.complete = false;
}

}  // namespace jitscope::recorder
