#include "recorder/target/attach/stopped_thread.h"

#include <fmt/core.h>
#include <sched.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include <cstring>
#include <sstream>

#include "base/clock.h"
#include "base/error.h"
#include "base/proc_text.h"
#include "recorder/target/attach/obstacles.h"
#include "recorder/target/attach/task_status.h"

namespace jitscope::recorder {
namespace {

constexpr Nanos kStopTimeout = 5 * kSecond;
constexpr size_t kEpollTimeout = 3;  // The argument's index.

// A figure from /proc/TID/sched. Times there are in milliseconds.
std::optional<uint64_t> scheduler_figure(std::string_view text, std::string_view name) {
  const size_t at = text.rfind(name);
  return at != std::string_view::npos ? number_after(text.substr(at), ":") : std::nullopt;
}

}  // namespace

std::optional<SystemCall> blocking_call_of(pid_t tid) {
  std::istringstream words(read_proc(tid, "syscall"));
  SystemCall call;
  words >> call.number >> std::hex;
  for (uint64_t& argument : call.arguments) words >> argument;
  return words ? std::optional(call) : std::nullopt;
}

bool is_signal_due(pid_t tid) {
  uint64_t blocked = 0;
  const TaskStatus status(tid);
  return ptrace(PTRACE_GETSIGMASK, tid, sizeof blocked, &blocked) != 0 ||
         ((status.number("SigPnd", 16) | status.number("ShdPnd", 16)) & ~blocked) != 0;
}

// The kernel tells nobody what is left of an epoll_wait's timeout. But the scheduler notes when each thread
// last ran, by a clock of its CPU. We read that clock by running there. It leaves out the time of interrupts
// and of the hypervisor, so the result errs on the short side, and no timeout ends early.
std::optional<StoppedThread::Sleep> StoppedThread::measure_sleep(pid_t tid) {
  constexpr std::string_view kLastRun = "\nse.exec_start";
  const std::string theirs = read_proc(tid, "sched");
  const std::string stat = read_proc(tid, "stat");
  const auto cpu = ProcStat(stat).number(ProcStat::Field::processor);
  cpu_set_t allowed;
  cpu_set_t one;
  CPU_ZERO(&one);
  if (cpu) CPU_SET(*cpu, &one);
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0 || sched_setaffinity(0, sizeof one, &one) != 0)
    return std::nullopt;
  now(CLOCK_THREAD_CPUTIME_ID);  // Brings our own figure up to date.
  const auto current = scheduler_figure(read_proc(gettid(), "sched"), kLastRun);
  sched_setaffinity(0, sizeof allowed, &allowed);
  const auto last_run = scheduler_figure(theirs, kLastRun);
  const auto count = scheduler_figure(theirs, "\nnr_voluntary_switches");
  if (!current || !count || last_run.value_or(0) == 0 || *current <= *last_run) return std::nullopt;
  return Sleep{(*current - *last_run - 1) * kMillisecond, *count};
}

StoppedThread::StoppedThread(pid_t tid, const ProcessImage::Object& libc) : tid_(tid) {
  const auto call = blocking_call_of(tid);
  const auto sleep = call && kind_of_wait(*call) == Wait::timed_epoll ? measure_sleep(tid) : std::nullopt;
  // Ctrl-Z would hold the thread for as long as it holds us.
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &own_mask_);
  try {
    if (ptrace(PTRACE_SEIZE, tid, nullptr, nullptr) != 0) {
      const int error = errno;
      const TaskStatus status(tid);
      if (error == ESRCH || status.state() == 'X' || status.state() == 'Z') return;
      const uint64_t tracer = status.number("TracerPid");
      throw Error(tracer != 0 ? fmt::format("process {} is tracing it; detach that debugger first", tracer)
                              : explain_refusal(tid));
    }
    const auto last_call = kStopShowsSystemCall ? std::nullopt : blocking_call_of(tid);
    ptrace(PTRACE_INTERRUPT, tid, nullptr, nullptr);
    if (await_stop()) registers_ = ThreadRegisters::read(tid, last_call);
    if (registers_) undo_interruption(sleep, libc);
  } catch (...) {
    let_go();
    throw;
  }
}

StoppedThread::~StoppedThread() { let_go(); }

void StoppedThread::let_go() {
  ptrace(PTRACE_DETACH, tid_, nullptr, static_cast<long>(signal_));
  pthread_sigmask(SIG_SETMASK, &own_mask_, nullptr);
}

bool StoppedThread::await_stop() {
  constexpr Nanos kShortestNap = kMillisecond / 50;
  const Nanos start = now();
  int status = 0;
  for (pid_t found = 0; (found = waitpid(tid_, &status, __WALL | WNOHANG)) != tid_;) {
    if (found < 0) return false;
    if (now() - start > kStopTimeout)
      throw Error("it does not respond: it is frozen, or stuck in the kernel");
    nap(std::max((now() - start) / 4, kShortestNap));
  }
  if (!WIFSTOPPED(status)) return false;
  const bool is_event = status >> 16 == PTRACE_EVENT_STOP;
  if (is_event && WSTOPSIG(status) != SIGTRAP) throw Error("it is stopped; continue it with `kill -CONT`");
  if (!is_event) signal_ = WSTOPSIG(status);
  return true;
}

// Some calls fail with EINTR after any stop. We have the kernel restart them as it does the others.
void StoppedThread::undo_interruption(std::optional<Sleep> sleep, const ProcessImage::Object& libc) {
  auto call = registers_->system_call();
  if (!call || call->result != -EINTR || kind_of_wait(*call) == Wait::other) return;
  // Such a kernel would not take the restart back for a signal's handler.
  if (!kStopShowsSystemCall && (signal_ != 0 || is_signal_due(tid_))) return;
  call->result = ThreadRegisters::unless_handled;
  // The stop is the thread's next wait, unless it has woken since. Only libc's wrappers are known to have no
  // further use for the argument.
  if (sleep && kind_of_wait(*call) == Wait::timed_epoll && libc.contains(registers_->pc()) &&
      TaskStatus(tid_).number("voluntary_ctxt_switches") == sleep->count + 1) {
    const uint64_t timeout = static_cast<uint32_t>(call->arguments[kEpollTimeout]);
    call->arguments[kEpollTimeout] = timeout - std::min(timeout, sleep->length / kMillisecond);
  }
  registers_->set_system_call(*call);
  registers_->write(tid_);
}

bool StoppedThread::store(Address address, std::string_view bytes) const {
  for (size_t at = 0; at < bytes.size(); at += sizeof(long)) {
    long word = 0;
    std::memcpy(&word, &bytes[at], sizeof word);
    if (ptrace(PTRACE_POKEDATA, tid_, address + at, word) != 0) return false;
  }
  return true;
}

bool StoppedThread::divert_to(Address bootstrap) {
  ThreadRegisters diverted = *registers_;
  const std::vector<uint64_t> words = diverted.divert_to(bootstrap);
  return store(diverted.sp(),
               {reinterpret_cast<const char*>(words.data()), words.size() * sizeof words[0]}) &&
         diverted.write(tid_);
}

}  // namespace jitscope::recorder
