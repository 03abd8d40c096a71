#include "capture/output/output.h"

#include <cstdio>

#include "capture/session/threads.h"

namespace jitscope::capture {

int error_of(const std::exception& failure) {
  const auto* system = dynamic_cast<const std::system_error*>(&failure);
  return system != nullptr ? system->code().value() : ENOMEM;
}

void record_failure(const std::exception& failure, jitscope_output_state& state) {
  state.error = error_of(failure);
  std::snprintf(state.message, sizeof state.message, "%s", failure.what());
}

void Output::start() {
  const int error =
      start_helper("jitscope-write", Descriptors::shared, -1, [self = shared_from_this()] { self->run(); });
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start a thread");
  try {
    connect();
  } catch (const std::exception&) {
    ask_to_stop(Stop::asked);
    await_end();
    throw;
  }
}

void Output::run() {
  try {
    write_until_stopped();
    stream_->close();
  } catch (const std::exception& failure) {
    const std::lock_guard lock(mutex_);
    record_failure(failure, state_);
  }
  release();
  stream_.reset();
  const std::lock_guard lock(mutex_);
  state_.running = 0;
  ended_ = true;
  changed_.notify_all();
}

void Output::write(std::string_view bytes) {
  stream_->write(bytes);
  const std::lock_guard lock(mutex_);
  state_.bytes += bytes.size();
}

Output::Stop Output::rest(std::unique_lock<std::mutex>& lock, Nanos time) {
  if (stop_ == Stop::no && time > 0) changed_.wait_for(lock, std::chrono::nanoseconds(time));
  if (stop_ == Stop::no && now() - checked_at_ >= kSecond) {
    checked_at_ = now();
    if (has_program_ended()) stop_ = Stop::exiting;
  }
  return stop_;
}

void Output::ask_to_stop(Stop stop) {
  const std::lock_guard lock(mutex_);
  stop_ = stop;
  changed_.notify_all();
}

bool Output::await_end(std::optional<Nanos> timeout) {
  std::unique_lock lock(mutex_);
  const auto has_ended = [this] { return ended_; };
  if (timeout) return changed_.wait_for(lock, std::chrono::nanoseconds(*timeout), has_ended);
  changed_.wait(lock, has_ended);
  return true;
}

jitscope_output_state Output::state() {
  const std::lock_guard lock(mutex_);
  jitscope_output_state state = state_;
  state.lost = lost();
  return state;
}

}  // namespace jitscope::capture
