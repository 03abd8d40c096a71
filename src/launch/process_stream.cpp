#include "launch/process_stream.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "capture/clock.h"

namespace jitscope::launch {

using capture::Ring;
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
  sinks_.writer.write(id_, process);
}

void ProcessStream::start_sampling(const capture::StartSampling& order) {
  capture::send_message(socket_, order);
}

void ProcessStream::drain(Ring::Writers writers) {
  if (corrupt_) return;
  corrupt_ = !channel_->ring().drain(writers, [this](std::string_view message) { receive(message); });
  if (corrupt_) {
    const std::string message =
        fmt::format("process {} overwrote its buffer, so its recording stops there", pid_);
    sinks_.tally.add_warning(message);
    sinks_.writer.write(id_, format::Warning{message});
    ask_to_stop();
  }
  // Written as it happens, so that a cut file shows its loss too.
  if (const Counts lost = dropped(); lost != reported_lost_) write_counters(lost);
}

void ProcessStream::receive(std::string_view message) {
  format::Decoder decoder(message);
  RecordType type{};
  decoder.read(type);
  const std::string_view payload = decoder.rest();
  if (format::Warning warning; type == RecordType::warning && format::decode_record(payload, warning)) {
    sinks_.tally.add_warning(warning.message);
  }
  const bool ok =
      type == RecordType::raw_sample ? receive_sample(payload) : sinks_.annotator.write(id_, type, payload);
  if (ok) ++written_[static_cast<size_t>(capture::kind_of(type))];
}

bool ProcessStream::receive_sample(std::string_view payload) {
  format::RawSample raw;
  if (!format::decode_record(payload, raw)) return false;
  sample_.head = raw.head;
  sample_.frames.resize(raw.frames.size() / sizeof(Address));
  if (!sample_.frames.empty()) {
    std::memcpy(sample_.frames.data(), raw.frames.data(), sample_.frames.size() * sizeof(Address));
  }
  std::reverse(sample_.frames.begin(), sample_.frames.end());
  sinks_.annotator.write(id_, sample_);
  ++sinks_.tally.samples;
  sinks_.tally.sampled_time += raw.head.weight;
  return true;
}

ProcessStream::Counts ProcessStream::dropped() const {
  Counts counts{};
  std::copy(channel_->state().dropped.begin(), channel_->state().dropped.end(), counts.begin());
  return counts;
}

void ProcessStream::write_counters(const Counts& lost) {
  format::Counters record;
  for (size_t kind = 0; kind < lost.size(); ++kind) {
    record.counters.push_back(
        {std::string(capture::kKindNames[kind]), written_[kind] + lost[kind], written_[kind], lost[kind]});
  }
  sinks_.writer.write(id_, record);
  reported_lost_ = lost;
}

void ProcessStream::ask_to_stop() { shutdown(socket_.get(), SHUT_WR); }

void ProcessStream::await_stop(Nanos deadline) {
  pollfd hang_up{socket_.get(), POLLIN, 0};
  while (capture::now() < deadline && poll(&hang_up, 1, 5) <= 0) drain();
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
  const bool is_gone = ending != Ending::running;
  drain(is_gone ? Ring::Writers::gone : Ring::Writers::alive);
  if (corrupt_) ending = Ending::cut;

  // The agent counts what it produces and we count what arrives, so a half-written record shows as lost.
  Counts lost = corrupt_ ? reported_lost_ : dropped();
  for (size_t kind = 0; kind < lost.size(); ++kind) {
    const uint64_t produced = channel_->state().produced[kind];
    if (is_gone && !corrupt_ && produced >= written_[kind]) lost[kind] = produced - written_[kind];
    sinks_.tally.lost += lost[kind];
  }
  write_counters(lost);
  sinks_.writer.write(id_, format::ProcessEnd{capture::now(), ending, signal, channel_->state().cpu_time});
  sinks_.annotator.close_stream(id_);

  if (!format::is_complete(ending)) sinks_.tally.complete = false;
}

}  // namespace jitscope::launch
