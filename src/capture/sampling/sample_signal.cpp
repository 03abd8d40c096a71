#include "capture/sampling/sample_signal.h"

#include <sys/syscall.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <utility>

#include "base/proc_text.h"
#include "capture/session/preload.h"
#include "capture/session/threads.h"
#include "capture/unwind/process_memory.h"
#include "format/records.h"

namespace jitscope::capture {
namespace {

using Action = struct sigaction;

constexpr uint64_t kTimerMark = uint64_t{0x5a} << 56;
constexpr uint64_t kNoteBits = (uint64_t{1} << 56) - 1;

// A handler may read the action while another thread sets it, so each new one takes the next slot.
class SIGNAL_SAFE ProgramsAction {
 public:
  Action get() const { return slots_[current_]; }

  Action exchange(const Action& action) {
    const size_t slot = ++taken_ % slots_.size();
    slots_[slot] = action;
    return slots_[current_.exchange(slot)];
  }

 private:
  std::array<Action, 16> slots_{};
  std::atomic<size_t> taken_ = 0;
  std::atomic<size_t> current_ = 0;
};

constinit ProgramsAction programs_action;
constinit std::atomic<SampleHandler> sample_handler = nullptr;
constinit std::atomic<pid_t> owner = 0;  // The process that has our handler installed.
constinit decltype(PreloadLink::next_sigaction) real_sigaction = nullptr;

SIGNAL_SAFE bool is_sample(const siginfo_t* info) {
  return info->si_code == POLL_IN ||
         (info->si_code == SI_TIMER &&
          (reinterpret_cast<uint64_t>(info->si_value.sival_ptr) & ~kNoteBits) == kTimerMark);
}

SIGNAL_SAFE bool has_handler(const Action& action) {
  return action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
}

// Does what the kernel would have done. Returning from our handler restores the mask.
SIGNAL_SAFE void run_programs_action(int signal, siginfo_t* info, ucontext_t& context) {
  const Action action = programs_action.get();
  // A handler that replaced ours for a while may pass its signals on to ours. The kernel ignores uc_link.
  if (!has_handler(action) || std::exchange(context.uc_link, &context) == &context) return;
  if ((action.sa_flags & SA_RESETHAND) != 0) programs_action.exchange({});
  sigset_t mask;
  sigorset(&mask, &context.uc_sigmask, &action.sa_mask);
  if ((action.sa_flags & SA_NODEFER) == 0) sigaddset(&mask, signal);
  pthread_sigmask(SIG_SETMASK, &mask, nullptr);
  if ((action.sa_flags & SA_SIGINFO) != 0) return action.sa_sigaction(signal, info, &context);
  action.sa_handler(signal);
}

SIGNAL_SAFE void on_signal(int signal, siginfo_t* info, void* context) {
  const SampleHandler handler = sample_handler;
  if (handler == nullptr || info == nullptr || context == nullptr) return;
  if (!is_sample(info)) return run_programs_action(signal, info, *static_cast<ucontext_t*>(context));
  const int saved_errno = errno;
  handler(*info, *static_cast<const ucontext_t*>(context));
  errno = saved_errno;
}

// A runtime that interrupts its threads on their own stacks has room there for us too. And its alternate
// stack may not be free: .NET's fault handler switches back to the thread's stack, and still needs what it
// has left.
SIGNAL_SAFE bool interrupts_on_own_stacks() {
  Action action{};
  return real_sigaction(SIGRTMIN, nullptr, &action) == 0 && has_handler(action) &&
         (action.sa_flags & SA_ONSTACK) == 0;
}

// Our signals never interrupt a system call, so whether one restarts is the program's choice.
SIGNAL_SAFE void install_beside(const Action& programs) {
  Action action{};
  action.sa_sigaction = on_signal;
  const bool avoids_alternate_stack = (programs.sa_flags & SA_ONSTACK) == 0 && interrupts_on_own_stacks();
  action.sa_flags = SA_SIGINFO | (avoids_alternate_stack ? 0 : SA_ONSTACK) |
                    (has_handler(programs) ? programs.sa_flags & SA_RESTART : SA_RESTART);
  // A handler of the program's that ran inside ours could jump out, or wait, with a record half written.
  sigfillset(&action.sa_mask);
  real_sigaction(kSampleSignal, &action, nullptr);
}

// The child of a vfork shares our memory, but has actions of its own.
SIGNAL_SAFE bool exchange_action(const Action* action, Action* previous) {
  if (owner != getpid()) return false;
  const Action earlier = action != nullptr ? programs_action.exchange(*action) : programs_action.get();
  if (action != nullptr) install_beside(*action);
  if (previous != nullptr) *previous = earlier;
  return true;
}

constexpr uint64_t kSignalBit = uint64_t{1} << (kSampleSignal - 1);

bool is_in_set(std::string_view status, std::string_view label) {
  return (hex_after(status, label).value_or(0) & kSignalBit) != 0;
}

constexpr SignalHooks kSignalHooks{exchange_action, is_sample};

}  // namespace

void install_sample_signal(SampleHandler handler) {
  if (owner == getpid()) return;
  PreloadLink* preload = find_preload();
  const bool has_preload = preload != nullptr && preload->next_sigaction != nullptr;
  real_sigaction = has_preload ? preload->next_sigaction : sigaction;
  sample_handler = handler;
  reclaim_sample_signal();
  owner = getpid();
  if (has_preload) __atomic_store_n(&preload->signal_hooks, &kSignalHooks, __ATOMIC_RELEASE);
}

void reclaim_sample_signal() {
  Action found{};
  if (real_sigaction(kSampleSignal, nullptr, &found) != 0 || found.sa_sigaction == on_signal) return;
  programs_action.exchange(found);
  install_beside(found);
}

void release_sample_signal() {
  Action found{};
  if (owner.exchange(0) == 0 || real_sigaction(kSampleSignal, nullptr, &found) != 0) return;
  const Action action = programs_action.get();
  if (found.sa_sigaction == on_signal) real_sigaction(kSampleSignal, &action, nullptr);
}

void release_sample_signal_if_quiet() {
  const auto is_pending = [](pid_t tid) { return is_in_set(read_task_file(tid, "status"), "\nSigPnd:"); };
  const auto tids = list_program_threads();
  // The kernel discards pending signals as the default action, which ignores them, is installed.
  if (!has_handler(programs_action.get()) || (tids && std::none_of(tids->begin(), tids->end(), is_pending)))
    release_sample_signal();
}

bool could_receive_sample_signal(pid_t tid) {
  if (is_in_set(read_task_file(tid, "status"), "\nSigBlk:")) return true;
  // The kernel unblocks the signals that a thread waits for.
  const std::string call = read_task_file(tid, "syscall");
  // A process that is not dumpable cannot read that file.
  if (call.empty()) return read_task_file(tid, "wchan").find("sigtimedwait") != std::string::npos;
  if (number_after(call) != SYS_rt_sigtimedwait) return false;
  uint64_t awaited = 0;
  return !ProcessMemory().read(hex_after(call, " 0x").value_or(0), &awaited, sizeof awaited) ||
         (awaited & kSignalBit) != 0;
}

sigval timer_value_for(TimerNote note) {
  const uint64_t bits = note.cpu / format::kSampleResolution << 1 | (note.has_perf_event ? 1 : 0);
  return {.sival_ptr = reinterpret_cast<void*>(kTimerMark | (bits & kNoteBits))};
}

TimerNote note_in(sigval timer_value) {
  const uint64_t bits = reinterpret_cast<uint64_t>(timer_value.sival_ptr) & kNoteBits;
  return {(bits >> 1) * format::kSampleResolution, (bits & 1) != 0};
}

}  // namespace jitscope::capture
