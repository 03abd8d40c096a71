#include "mono/trace/stopped_world.h"

#include <linux/futex.h>
#include <sched.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <utility>

namespace jitscope::mono {
namespace {

constexpr std::chrono::milliseconds kFirstWait(10);
constexpr std::chrono::seconds kLastWait(10);
constexpr std::chrono::microseconds kTurn(10);

int stop_signal = 0;
sem_t answers;
std::atomic<uint32_t> phase = 0;  // Odd while threads are to stay stopped.

void futex(int operation, uint32_t value) {
  syscall(SYS_futex, &phase, operation, value, nullptr, nullptr, 0);
}

bool await_answer(std::chrono::nanoseconds deadline) {
  const timespec until = {deadline.count() / std::nano::den, deadline.count() % std::nano::den};
  return sem_clockwait(&answers, CLOCK_MONOTONIC, &until) == 0 || errno == EINTR;
}

}  // namespace

bool StoppedWorld::prepare() {
  sem_init(&answers, 0, 0);
  // Mono takes its own from the other end.
  for (stop_signal = SIGRTMAX - 1; stop_signal > (SIGRTMIN + SIGRTMAX) / 2; --stop_signal) {
    struct sigaction action = {};
    if (sigaction(stop_signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) continue;
    action.sa_sigaction = on_signal;
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    sigfillset(&action.sa_mask);
    return sigaction(stop_signal, &action, nullptr) == 0;
  }
  return false;
}

void StoppedWorld::on_signal(int /*signal*/, siginfo_t* /*info*/, void* context) {
  Mutator* self = Mutator::current();
  if (self == nullptr) return;
  const int saved_errno = errno;
  self->is_in_handler_ = true;
  if (const uint32_t stop = phase; stop % 2 != 0) {
    self->interrupted_at_ = static_cast<const ucontext_t*>(context);
    self->answered_phase_ = stop;
    sem_post(&answers);
    while (phase == stop) futex(FUTEX_WAIT_PRIVATE, stop);
  }
  self->is_in_handler_ = false;
  errno = saved_errno;
}

bool StoppedWorld::runs(const Mutator& mutator) { return !mutator.is_parked() && mutator.rest_ == nullptr; }

// A thread that allocates soon comes to rest by itself. Another must get some work done between two stops.
void StoppedWorld::let_them_run() const {
  for (const auto& mutator : mutators_) {
    while (mutator->is_in_handler_) sched_yield();
  }
  const auto any_runs = [&] {
    return std::any_of(mutators_.begin(), mutators_.end(),
                       [](const auto& mutator) { return runs(*mutator); });
  };
  if (!any_runs()) return;
  const auto end = std::chrono::steady_clock::now() + kTurn;
  while (any_runs() && std::chrono::steady_clock::now() < end) sched_yield();
}

// Mono also suspends threads, for an abort or a stack trace, and waits for them. So it must not suspend this
// one meanwhile, and a thread that does not answer may be waiting for one that has.
StoppedWorld::StoppedWorld(std::span<const std::unique_ptr<Mutator>> mutators) : mutators_(mutators) {
  for (auto wait = kFirstWait; !is_whole_ && wait < 2 * kLastWait; wait *= 2) {
    release();
    let_them_run();
    is_whole_ = try_to_stop(wait);
  }
}

bool StoppedWorld::try_to_stop(std::chrono::milliseconds wait) {
  for (const auto& mutator : mutators_) {
    mutator->is_asked_ = runs(*mutator);
    if (!mutator->is_asked_) continue;
    if (!std::exchange(has_signalled_, true)) {
      sigset_t others;
      sigfillset(&others);
      sigdelset(&others, SIGSEGV);
      pthread_sigmask(SIG_BLOCK, &others, &own_mask_);
      ++phase;
    }
    mutator->is_asked_ = tgkill(getpid(), mutator->tid_, stop_signal) == 0;
  }
  if (!has_signalled_) return true;
  const auto deadline = std::chrono::steady_clock::now().time_since_epoch() + wait;
  for (const auto& mutator : mutators_) {
    if (!mutator->is_asked_) continue;
    while (mutator->answered_phase_ != phase) {
      if (!await_answer(deadline)) return false;
    }
    mutator->stopped_at_ = mutator->interrupted_at_;
  }
  while (sem_trywait(&answers) == 0) continue;
  return true;
}

void StoppedWorld::release() {
  if (!std::exchange(has_signalled_, false)) return;
  for (const auto& mutator : mutators_) mutator->stopped_at_ = nullptr;
  ++phase;
  futex(FUTEX_WAKE_PRIVATE, INT_MAX);
  pthread_sigmask(SIG_SETMASK, &own_mask_, nullptr);
}

}  // namespace jitscope::mono
