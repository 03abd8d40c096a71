#include "recorder/drain/process_stream.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>

#include "base/clock.h"
#include "format/record_dispatch.h"
#include "recorder/target/agents.h"
#include "recorder/target/sampler_probe.h"

namespace jitscope::recorder {

using format::Ending;
using format::RecordType;

constexpr Nanos kTimelineInterval = 4 * kMillisecond;
constexpr Nanos kPollInterval = 40 * kMillisecond;
constexpr Nanos kActiveInterval = 250 * kMillisecond;
constexpr Nanos kIdleInterval = 500 * kMillisecond;

ProcessStream::ProcessStream(uint32_t id, const format::Process& process, Descriptor socket,
                             std::unique_ptr<capture::Channel> channel, OutputThread& output, Tally& tally)
    : id_(id),
      pid_(static_cast<pid_t>(process.pid)),
      socket_(std::make_shared<const Descriptor>(std::move(socket))),
      watch_(pid_),
      channel_(std::move(channel)),
      output_(output),
      tally_(tally) {
  output_.records().write(id_, process);
  drain_.emplace(*channel_, static_cast<capture::Drain::Sink&>(*this), output_.records(), id_);
  follow_runtime(process.runtime);
  if (process.runtime == format::kNoRuntime) perf_files_ = output_.watch_perf_files(id_, pid_);
}

void ProcessStream::trust_own_filters() {
  channel_->state().tried_filters = filters_that_tolerate_scheduling();
}

// A host of the C API can remove its own code, and may give it addresses that are in no mapping.
void ProcessStream::follow_runtime(std::string_view runtime) {
  const auto known = agents();
  if (std::none_of(known.begin(), known.end(), [&](const Agent& agent) { return agent.runtime == runtime; }))
    return;
  ++tally_.agents;
  unmapped_.emplace(
      [this] {
        return UnmappedCode::Mappings{read_file(fmt::format("/proc/{}/maps", pid_)).value_or(""), now()};
      },
      [this](const format::CodeRemoved& record) { output_.records().write(id_, record); });
}

void ProcessStream::start_sampling(const capture::StartSampling* order) {
  channel_->state().is_pause_wanted = 0;
  if (!std::exchange(has_order_, true) && order != nullptr) capture::send_message(*socket_, *order);
  channel_->state().control_bell.ring();
  is_sampling_ = true;
  if (capture::CallDrain* calls = drain_->calls()) calls->resume();
}

void ProcessStream::pause_sampling() {
  is_sampling_ = false;
  if (capture::CallDrain* calls = drain_->calls()) calls->end_window();
  channel_->state().is_pause_wanted = 1;
  channel_->state().control_bell.ring();
}

void ProcessStream::add_start_up(const capture::Request& request) {
  drain_->add_unsampled(capture::StacklessTime::start_up, request.process.time, request.main_thread,
                        request.start_up_cpu);
}

Nanos ProcessStream::prepare_to_sleep() {
  if (drain_->is_busy() || is_exiting() || is_preparing()) return kMillisecond;
  drain_->ask_to_be_called();
  const capture::CallDrain* calls = drain_->calls();
  if (calls != nullptr && calls->has_timeline()) return kTimelineInterval;
  // Nothing tells us of these: the end of a process without a pidfd, a call that has no control thread to
  // pass it on, or a JIT's files.
  if (watch_.fd() < 0 || has_seen_hang_up_ || snapshots_.is_busy || (perf_files_ && !drain_->is_idle()))
    return kPollInterval;
  return drain_->is_idle() ? kIdleInterval : kActiveInterval;
}

bool ProcessStream::take_news_of_child() {
  const uint32_t children = channel_->state().children;
  return std::exchange(children_, children) != children;
}

// The clock is gone once the parent has waited for the process, so the last reading may come a little early.
void ProcessStream::wake(bool is_socket_readable) {
  if (char call = 0;
      is_socket_readable && recv(socket_->get(), &call, 1, MSG_DONTWAIT) <= 0 && has_hung_up()) {
    has_seen_hang_up_ = true;
    if (!is_exiting()) channel_->state().update_cpu_time(now(cpu_clock_of_process(pid_)));
  }
  if (is_exiting()) last_cpu_ = std::max(last_cpu_, now(cpu_clock_of_process(pid_)));
}

void ProcessStream::add_exit() {
  const capture::ChannelState& state = channel_->state();
  const Nanos cpu_at_exit = state.cpu_at_exit;
  if (!is_sampling_ || last_cpu_ <= cpu_at_exit) return;
  drain_->drain();
  drain_->add_unsampled(capture::StacklessTime::exit, now(), state.exiting_thread, last_cpu_ - cpu_at_exit);
}

bool ProcessStream::request_snapshot() {
  if (channel_->state().takes_snapshots == 0) return false;
  channel_->state().snapshot_requests.ring();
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
  if (snapshots_.is_busy &&
      (state.snapshot_requests_served == state.snapshot_requests.count() || has_hung_up()))
    snapshots_.is_busy = false;
  resident_size_.poll(output_.records(), id_, is_exiting());
  drain_->drain();
  report_corruption();
  if (!perf_files_ || drain_->is_idle()) return;
  output_.post([files = perf_files_, weak_socket = std::weak_ptr(socket_), channel = channel_,
                is_sampling = is_sampling_] {
    files->poll_if_due();
    const auto socket = weak_socket.lock();
    if (!socket || !is_sampling) return;
    files->send_frame_rules([&](const auto& rules) {
      const bool is_sent = capture::send_message(*socket, rules);
      channel->state().control_bell.ring();
      return is_sent;
    });
  });
}

void ProcessStream::end_part() {
  if (perf_files_) output_.post([files = perf_files_] { files->poll(); });
  if (!is_exiting() && !has_hung_up()) channel_->state().update_cpu_time(now(cpu_clock_of_process(pid_)));
  drain_->end_part();
}

void ProcessStream::report_corruption() {
  if (!drain_->is_corrupt() || std::exchange(reported_corruption_, true)) return;
  output_.warn(fmt::format("process {} overwrote its buffer, so its recording stops there", pid_));
  ask_to_stop();
}

// A record is checked here, and not on the output thread, so that the drain can count a bad one as lost.
bool ProcessStream::write(RecordType type, std::string_view payload) {
  if (type == RecordType::process) return change_runtime(payload);
  if (format::origin_of(type) != format::Origin::program || !inspect(type, payload)) return false;
  output_.records().write_encoded(id_, type, payload);
  return true;
}

// The process joined without a runtime, and has loaded one since.
bool ProcessStream::change_runtime(std::string_view payload) {
  format::Process process;
  if (!perf_files_ || !format::decode_record(payload, process)) return false;
  perf_files_.reset();
  follow_runtime(process.runtime);
  process.pid = pid_;
  output_.records().write(id_, process);
  return true;
}

// Returns false if the record is malformed.
bool ProcessStream::inspect(RecordType type, std::string_view payload) {
  const auto note_code = [this](Nanos time, Address start) {
    if (unmapped_) unmapped_->note(time, start);
  };
  const format::Overloaded visit{
      [&](const format::CodeAdded& code) { note_code(code.time, code.start); },
      [&](const format::CodeMoved& move) { note_code(move.time, move.to); },
      [&](const format::Warning& warning) { output_.tell_user(std::string(warning.message)); },
      [&](const format::NotTraced&) {
        output_.tell_user("some code is not traced; `jitscope calls` lists it");
      },
      [&](const format::CallGlob& glob) { tally_.globs.add(glob); },
      [&](const format::TraceBegin&) { ++tally_.traces; },
      [&](const format::SnapshotBegin& begin) {
        output_.open_file();  // Between windows, a snapshot gets a file of its own.
        open_snapshots_.insert(begin.number);
      },
      [&](const format::SnapshotEnd& end) { end_snapshot(end); },
      [](const auto& /*other*/) {},
  };
  return format::dispatch_record(type, payload, visit) == format::RecordHandler::Result::handled;
}

void ProcessStream::end_snapshot(const format::SnapshotEnd& end) {
  open_snapshots_.erase(end.number);
  if (end.failure.empty()) {
    ++snapshots_.made;
    ++tally_.snapshots;
  } else {
    ++snapshots_.failed;
    snapshots_.last_failure = end.failure;
  }
}

void ProcessStream::write(const format::Sample& sample) {
  if (!output_.is_open()) return;
  output_.records().write(id_, sample);
  ++tally_.samples;
  tally_.sampled_time += sample.head.weight;
}

void ProcessStream::write(const format::Allocation& allocation) {
  output_.records().write(id_, allocation);
  ++((allocation.head.flags & format::AllocationHead::kNative) != 0 ? tally_.blocks : tally_.allocations);
}

void ProcessStream::ask_to_stop() {
  if (capture::CallDrain* calls = drain_->calls()) calls->pause();
  shutdown(socket_->get(), SHUT_WR);
  channel_->state().control_bell.ring();
}

bool ProcessStream::has_hung_up(int timeout_ms) const {
  pollfd hang_up{socket_->get(), POLLRDHUP, 0};
  return poll(&hang_up, 1, timeout_ms) > 0;
}

void ProcessStream::await_stop(Nanos deadline) {
  while (now() < deadline && !has_hung_up(5)) drain();
}

void ProcessStream::finish_ended(std::optional<int> wait_status, bool was_interrupted) {
  add_exit();
  if (wait_status && WIFSIGNALED(*wait_status)) {
    const int signal = WTERMSIG(*wait_status);
    const bool was_asked = signal == SIGINT || signal == SIGTERM || signal == SIGHUP || signal == SIGPIPE;
    return finish(was_asked ? Ending::interrupted : Ending::killed, signal);
  }
  if (wait_status) return finish(Ending::exited, 0, WEXITSTATUS(*wait_status));
  if (channel_->state().exited != 0) return finish(Ending::exited);
  finish(was_interrupted ? Ending::interrupted : Ending::cut);
}

void ProcessStream::finish(Ending ending, uint32_t signal, uint32_t status) {
  const bool has_ended = ending != Ending::running && ending != Ending::replaced;
  if (perf_files_) output_.post([files = perf_files_, has_ended] { files->finish(has_ended); });
  tally_.lost += drain_->finish(ending, signal, status);
  report_corruption();
  if (const capture::CallDrain* calls = drain_->calls()) tally_.calls += calls->written();
  if (drain_->lost_calls() > 0) output_.tell_user("some calls were not recorded; `jitscope info` says why");
  if (!format::is_complete(ending) || drain_->is_corrupt()) tally_.complete = false;
}

}  // namespace jitscope::recorder
