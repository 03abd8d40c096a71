#include "recorder/output/output_thread.h"

#include <algorithm>
#include <utility>

#include "base/clock.h"

namespace jitscope::recorder {
namespace {

constexpr Nanos kFlushInterval = 250 * kMillisecond;

// Each hand-over wakes the thread, so passes that come faster than this share one.
constexpr Nanos kHandOverInterval = 10 * kMillisecond;

// The queue grows with --buffer, which is the remedy that we name for lost records.
size_t queue_capacity(size_t ring_size) {
  constexpr size_t kRings = 8;
  constexpr size_t kMaxCapacity = size_t{256} << 20;
  return std::min(kRings * ring_size, kMaxCapacity);
}

}  // namespace

OutputThread::OutputThread(const std::string& output, const RotationOptions& rotation,
                           format::Session session, size_t ring_size)
    : rotation_(rotation),
      names_(output, is_rotated()),
      files_(names_.current(), rotation, std::move(session)),
      annotator_(files_.writer(), [this](const std::string& message) { write_warning(message); }),
      queue_(annotator_, queue_capacity(ring_size)) {}

void OutputThread::start() {
  queue_.start();
  if (rotation_.finished != nullptr) rotation_.finished->start();
}

bool OutputThread::add_warning(const std::string& message) {
  if (std::find(warnings_.begin(), warnings_.end(), message) != warnings_.end()) return false;
  warnings_.push_back(message);
  return true;
}

void OutputThread::write_warning(const std::string& message) {
  if (add_warning(message)) files_.writer().write(0, format::Warning{message});
}

void OutputThread::warn(std::string message) {
  post([this, message = std::move(message)] { write_warning(message); });
}

void OutputThread::tell_user(std::string message) {
  post([this, message = std::move(message)] { add_warning(message); });
}

std::shared_ptr<PerfFileWatch> OutputThread::watch_perf_files(uint32_t stream, pid_t pid) {
  return std::make_shared<PerfFileWatch>(
      pid, [this, stream](const format::ForeignCode& code) { files_.writer().write(stream, code); },
      [this](const std::string& message) { write_warning(message); });
}

void OutputThread::publish() {
  post([this] { files_.publish(); });
}

void OutputThread::rotate(Nanos time) {
  post([this, time, name = names_.advance()] { files_.rotate(name, time); });
}

void OutputThread::end_file(std::vector<std::string> warnings) {
  is_open_ = false;
  post([this, time = now(), warnings = std::move(warnings)] { files_.close(time, warnings); });
}

void OutputThread::keep_checkpoint() {
  post([this] { files_.keep_checkpoint(); });
}

void OutputThread::open_file() {
  if (!std::exchange(is_open_, true))
    post([this, time = now(), name = names_.advance()] { files_.open(name, time); });
}

void OutputThread::start_again() {
  post([this, time = now()] { files_.start_again(time); });
}

Nanos OutputThread::next_flush() const { return queue_.added() != flushed_entries_ ? flush_at_ : UINT64_MAX; }

void OutputThread::end_pass() {
  const Nanos time = now();
  if (time >= next_flush()) {
    flush();
  } else if (time >= hand_over_at_) {
    queue_.hand_over();
    hand_over_at_ = time + kHandOverInterval;
  }
}

uint64_t OutputThread::flush() {
  post([this] {
    files_.writer().flush();
    ++flushes_done_;
  });
  queue_.hand_over();
  flushed_entries_ = queue_.added();
  flush_at_ = now() + kFlushInterval;
  return ++flushes_asked_;
}

void OutputThread::close() {
  post([this, time = now()] { files_.close(time); });
  queue_.finish();
}

OutputSummary OutputThread::summary() {
  queue_.join();
  if (rotation_.finished != nullptr) rotation_.finished->end();
  return {warnings_, files_.size(), files_.files(), files_.replaced_a_file()};
}

}  // namespace jitscope::recorder
