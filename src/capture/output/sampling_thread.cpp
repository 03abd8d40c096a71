#include "capture/output/sampling_thread.h"

#include <condition_variable>
#include <system_error>

#include "capture/sampling/sampling_loop.h"
#include "capture/session/threads.h"

namespace jitscope::capture {

struct SamplingThread::Shared final : SamplingController {
  enum class Phase { starting, running, stopping, ended };

  explicit Shared(const StartSampling& given) : order(given) {}

  void advance(Phase next) {
    const std::lock_guard lock(mutex);
    phase = std::max(phase, next);
    changed.notify_all();
  }

  void await(Phase wanted) {
    std::unique_lock lock(mutex);
    changed.wait(lock, [&] { return phase >= wanted; });
  }

  std::optional<StartSampling> await_order() override { return order; }

  bool wait(SamplingSession& session) override {
    advance(Phase::running);
    std::unique_lock lock(mutex);
    return !changed.wait_for(lock, std::chrono::nanoseconds(session.interval(false)),
                             [&] { return phase != Phase::running; });
  }

  const StartSampling order;
  std::mutex mutex;
  std::condition_variable changed;
  Phase phase = Phase::starting;
};

SamplingThread::SamplingThread(const StartSampling& order, Emitter& emitter)
    : shared_(std::make_shared<Shared>(order)) {
  const int error = start_helper("jitscope", Descriptors::own, -1, [shared = shared_, &emitter] {
    run_sampling_loop(*shared, emitter);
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
