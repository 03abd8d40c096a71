#include "mono/trace/stopped_world.h"

#include <linux/futex.h>
#include <sched.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <climits>
#include <utility>

namespace jitscope::mono {
namespace {

constexpr time_t kSecondsToAnswer = 10;
constexpr std::chrono::microseconds kTurn(10);

int stop_signal = 0;
sem_t answers;
std::atomic<uint32_t> phase = 0;  // Odd while threads are to stay stopped.

void futex(int operation, uint32_t value) {
  syscall(SYS_futex, &phase, operation, value, nullptr, nullptr, 0);
}

bool await_answer() {
  timespec deadline{};
  clock_gettime(CLOCK_MONOTONIC, &deadline);
  deadline.tv_sec += kSecondsToAnswer;
  while (sem_clockwait(&answers, CLOCK_MONOTONIC, &deadline) != 0) {
    if (errno != EINTR) return false;
  }
  return true;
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
  const uint32_t stop = phase;
  if (self == nullptr || stop % 2 == 0) return;
  const int saved_errno = errno;
  self->is_in_handler_ = true;
  self->stopped_at_ = static_cast<const ucontext_t*>(context);
  sem_post(&answers);
  while (phase == stop) futex(FUTEX_WAIT_PRIVATE, stop);
  self->stopped_at_ = nullptr;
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

StoppedWorld::StoppedWorld(std::span<const std::unique_ptr<Mutator>> mutators) : mutators_(mutators) {
  let_them_run();
  size_t asked = 0;
  for (const auto& mutator : mutators_) {
    if (!runs(*mutator)) continue;
    if (!std::exchange(has_signalled_, true)) ++phase;
    if (tgkill(getpid(), mutator->tid_, stop_signal) == 0) ++asked;
  }
  for (; asked > 0 && is_whole_; --asked) is_whole_ = await_answer();
}

StoppedWorld::~StoppedWorld() {
  if (!has_signalled_) return;
  for (const auto& mutator : mutators_) mutator->stopped_at_ = nullptr;
  ++phase;
  futex(FUTEX_WAKE_PRIVATE, INT_MAX);
}

}  // namespace jitscope::mono
