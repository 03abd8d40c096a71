#include "capture/output/sampling_thread.h"

#include <condition_variable>
#include <system_error>

#include "capture/sampling/sampling_session.h"
#include "capture/session/threads.h"

namespace jitscope::capture {

struct SamplingThread::Shared {
  enum class Phase { starting, running, stopping, ended };

  void advance(Phase next) {
    const std::lock_guard lock(mutex);
    phase = std::max(phase, next);
    changed.notify_all();
  }

  void await(Phase wanted) {
    std::unique_lock lock(mutex);
    changed.wait(lock, [&] { return phase >= wanted; });
  }

  void sample(const StartSampling& order, Emitter& emitter) {
    SamplingSession session(order, emitter);
    if (!session.tick()) return;
    advance(Phase::running);
    for (;;) {
      const std::chrono::nanoseconds interval(session.interval());
      if (std::unique_lock lock(mutex);
          changed.wait_for(lock, interval, [&] { return phase != Phase::running; }))
        return;
      if (!session.tick()) return;
      emitter.repair();
    }
  }

  std::mutex mutex;
  std::condition_variable changed;
  Phase phase = Phase::starting;
};

SamplingThread::SamplingThread(const StartSampling& order, Emitter& emitter)
    : shared_(std::make_shared<Shared>()) {
  const int error = start_helper("jitscope", Descriptors::own, -1, [shared = shared_, order, &emitter] {
    try {
      shared->sample(order, emitter);
    } catch (const std::bad_alloc&) {
      emitter.warn("sampling stopped: out of memory");
    }
    shared->advance(Shared::Phase::ended);
  });
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start a thread");
  shared_->await(Shared::Phase::running);
}

SamplingThread::~SamplingThread() {
  shared_->advance(Shared::Phase::stopping);
  shared_->await(Shared::Phase::ended);
}

}  // namespace jitscope::capture
