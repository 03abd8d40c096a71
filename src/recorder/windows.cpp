#include "recorder/windows.h"

#include <algorithm>
#include <utility>

#include "base/clock.h"

namespace jitscope::recorder {

Windows::Windows(std::list<ProcessStream>& streams, OutputThread& output, const Tally& tally, Hooks hooks)
    : streams_(streams), output_(output), tally_(tally), hooks_(std::move(hooks)) {}

void Windows::ask(capture::Request::Action action, Descriptor caller) {
  callers_.push_back({action, std::move(caller)});
}

bool Windows::is_inside_snapshot() const {
  return std::any_of(streams_.begin(), streams_.end(), std::mem_fn(&ProcessStream::is_inside_snapshot));
}

void Windows::end_parts() {
  for (ProcessStream& stream : streams_) stream.end_part();
}

// A heap snapshot cannot be split over two files, so commands wait for its end.
void Windows::serve() {
  const auto is_busy = [](const ProcessStream& stream) { return stream.snapshots().is_busy; };
  // Between windows, only a snapshot opens a file.
  if (is_stopped() && output_.is_open() && !is_inside_snapshot() &&
      std::none_of(streams_.begin(), streams_.end(), is_busy)) {
    end_parts();
    output_.end_file({});
  }
  for (Caller& caller : callers_) {
    if (caller.reply || is_inside_snapshot()) continue;
    if (caller.action == capture::Request::Action::stop && is_sampling()) pause_processes();
    if (is_inside_snapshot()) continue;
    caller.reply = caller.action == capture::Request::Action::start ? start() : stop();
    caller.flush = output_.flush();
    if (is_stopped()) output_.keep_checkpoint();  // It can be slow, so the reply does not wait for it.
  }
  callers_.remove_if([this](const Caller& caller) {
    if (!caller.reply || !output_.has_flushed(caller.flush)) return false;
    capture::send_message(caller.socket, *caller.reply);
    return true;
  });
}

Nanos Windows::next_due() const {
  constexpr Nanos kFlushPollInterval = 5 * kMillisecond;
  return callers_.empty() ? UINT64_MAX : now() + kFlushPollInterval;
}

capture::Reply Windows::start() {
  if (is_sampling()) return {true, output_.file_name()};
  end_parts();  // A file's counters are relative to those in its checkpoint.
  if (is_stopped()) {
    if (output_.is_open()) output_.end_file({});
    output_.open_file();
  } else if (output_.is_rotated()) {
    output_.rotate(now());
  } else if (output_.can_have_more_files() && tally_.snapshots == 0) {
    // A snapshot stays in the file that `jitscope snapshot` named.
    output_.start_again();
  }
  hooks_.start_sampling();
  return {true, output_.file_name()};
}

// A process that is stopped or hangs cannot answer, but then it takes no samples either.
void Windows::pause_processes() {
  constexpr Nanos kTimeout = 250 * kMillisecond;
  for (ProcessStream& stream : streams_) stream.pause_sampling();
  const Nanos deadline = now() + kTimeout;
  for (bool is_done = false; !is_done;) {
    is_done = now() >= deadline ||
              std::all_of(streams_.begin(), streams_.end(), std::mem_fn(&ProcessStream::has_paused));
    for (ProcessStream& stream : streams_) stream.drain();
    if (!is_done) nap(kMillisecond);
  }
}

capture::Reply Windows::stop() {
  if (is_stopped()) return {false, "sampling has stopped already; `jitscope start` begins another window"};
  state_ = State::stopped;
  end_parts();
  output_.end_file(hooks_.on_end());
  return {true, output_.file_name()};
}

void Windows::answer_last(const std::string& failure) {
  for (const Caller& caller : std::exchange(callers_, {})) {
    const capture::Reply unserved = caller.action == capture::Request::Action::stop
                                        ? capture::Reply{true, output_.file_name()}
                                        : capture::Reply{false, "the recording has ended"};
    const bool is_written = failure.empty() || (caller.reply && output_.has_flushed(caller.flush));
    capture::send_message(caller.socket,
                          is_written ? caller.reply.value_or(unserved) : capture::Reply{false, failure});
  }
}

}  // namespace jitscope::recorder
