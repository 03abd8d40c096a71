#include "capture/output/own_recording.h"

#include <sys/prctl.h>

#include <numeric>
#include <tuple>

#include "capture/allocations/rate.h"
#include "capture/session/active_emitter.h"
#include "capture/session/recording.h"

namespace jitscope::capture {
namespace {

using format::RecordType;

constexpr uint32_t kStream = 1;
constexpr Nanos kDrainInterval = 10 * kMillisecond;
constexpr Nanos kBusyDrainInterval = kMillisecond / 4;
constexpr Nanos kFlushInterval = 250 * kMillisecond;

}  // namespace

OwnRecording::OwnRecording(std::unique_ptr<Stream> stream, Options options)
    : Output(std::move(stream)),
      options_(std::move(options)),
      emitter_(create_emitter(options_.ring_size, options_.calls, memory_)) {
  if (!emitter_) throw std::system_error(errno, std::generic_category(), "cannot make a buffer");
  // The file header waits for the thread, since the stream may be slow.
  writer_.emplace(
      [this](std::string_view bytes) {
        if (!drain_) return void(unwritten_ += bytes);
        Output::write(unwritten_.empty() ? bytes : std::exchange(unwritten_, {}).append(bytes));
      },
      nullptr);
  writer_->write(0, format::Session{now(), now(CLOCK_REALTIME), options_.sampling.hz, options_.sampling.wall,
                                    JITSCOPE_VERSION, options_.process.command});
  writer_->write(kStream, options_.process);
  drain_.emplace(emitter_->channel(), static_cast<Drain::Sink&>(*this), *writer_, kStream);
}

void OwnRecording::connect() {
  {
    const std::lock_guard lock(control_mutex_);
    if (!emitter_) return;
    // The recorder tries the call in a child process, which a library cannot have without its host noticing.
    if (options_.sampling.hz != 0 && options_.sampling.sampler == format::Sampler::perf_event &&
        prctl(PR_GET_SECCOMP) > 0) {
      emitter_->warn(
          "a seccomp filter could end the program for calling perf_event_open, so CPU timers took over");
      options_.sampling.sampler = format::Sampler::cpu_timer;
    }
    // A replay is a burst that says nothing about the stream, so it always waits briefly.
    emitter_->set_wait_policy(std::max(options_.wait_policy, WaitPolicy::brief));
    begin_recording(*emitter_, options_.calls, memory_);
    emitter_->set_wait_policy(options_.wait_policy);
    memory_.reset();
  }
  set_paused(options_.paused);
}

bool OwnRecording::set_paused(bool paused) {
  const std::lock_guard lock(control_mutex_);
  if (!emitter_ || !emitter_->is_open()) return false;
  pause_allocations(paused);
  if (paused) {
    if (CallDrain* calls = drain_->calls()) calls->pause();
    sampling_.reset();
  } else {
    if (!sampling_ && options_.sampling.hz != 0) sampling_.emplace(options_.sampling, *emitter_);
    if (CallDrain* calls = drain_->calls()) calls->resume();
  }
  return true;
}

void OwnRecording::write_until_stopped() {
  Stop stop = Stop::no;
  for (Nanos flush_at = 0; stop == Stop::no && !drain_->is_corrupt();) {
    drain_->drain();
    emitter_->repair();
    if (now() >= flush_at) {
      resident_size_.poll(*writer_, kStream, false);
      writer_->flush();
      flush_at = now() + kFlushInterval;
    }
    std::unique_lock lock(mutex_);
    stop = rest(lock, drain_->is_busy() ? kBusyDrainInterval : kDrainInterval);
  }
  drain_->drain();  // Makes room for the last words of the sampler and of threads that wait.
  disconnect();
  drain_->finish(stop == Stop::exiting && !is_in_use_ ? format::Ending::exited : format::Ending::running);
  writer_->write(0, format::End{now()});
  writer_->flush();
  if (drain_->is_corrupt())
    throw std::system_error(EFAULT, std::generic_category(), "the program overwrote the buffer");
}

void OwnRecording::disconnect() {
  emitter_->close();
  const std::lock_guard lock(control_mutex_);
  if (CallDrain* calls = drain_->calls()) calls->pause();
  sampling_.reset();
  end_recording(*emitter_);
  is_in_use_ = !ActiveEmitter::await_users();
}

void OwnRecording::release() noexcept {
  if (emitter_->is_open()) disconnect();
  const std::scoped_lock lock(control_mutex_, mutex_);
  final_lost_ = lost();
  drain_.reset();
  writer_.reset();
  if (is_in_use_) std::ignore = emitter_.release();
  emitter_.reset();
}

uint64_t OwnRecording::lost() const {
  if (!emitter_) return final_lost_;
  const auto& dropped = emitter_->state().dropped;
  return std::accumulate(dropped.begin(), dropped.end(), drain_->lost_calls());
}

bool OwnRecording::write(RecordType type, std::string_view payload) {
  if (type != RecordType::source_map_url) {
    writer_->write_encoded(kStream, type, payload);
  } else if (!std::exchange(warned_of_source_maps_, true)) {
    writer_->write(kStream,
                   format::Warning{"source maps are not applied: only `jitscope record` reads them"});
  }
  return true;
}

void OwnRecording::write(const format::Sample& sample) { writer_->write(kStream, sample); }

void OwnRecording::write(const format::Allocation& allocation) { writer_->write(kStream, allocation); }

}  // namespace jitscope::capture
