#include "capture/thread_clock.h"

#include <sys/ioctl.h>
#include <sys/utsname.h>

#include <cstring>

#include "capture/clock.h"
#include "capture/perf_event.h"
#include "capture/sample_signal.h"

namespace jitscope::capture {

bool can_sample_system_calls() {
  static const bool can = [] {
    utsname system{};
    return uname(&system) == 0 && strverscmp(system.release, "5.9") >= 0;
  }();
  return can;
}

ThreadClock::ThreadClock(pid_t tid, format::Sampler sampler, Nanos period) {
  const bool has_perf_event = sampler == format::Sampler::perf_event;
  bool ok = !has_perf_event || start_perf_event(tid, period);
  if (can_sample_system_calls()) {
    // Beside a perf event the timer fires on every tick, to find the time spent in the kernel.
    ok = ok && start_timer(tid, cpu_clock_of(tid), has_perf_event ? kMillisecond / 2 : period);
  } else if (!has_perf_event) {
    // This clock advances only at ticks that land in user mode, so only those can fire the timer.
    ok = start_timer(tid, user_time_clock_of(tid), period);
  }
  if (!ok) error_ = errno;
}

ThreadClock::~ThreadClock() {
  if (timer_) timer_delete(*timer_);
}

bool ThreadClock::start_timer(pid_t tid, clockid_t clock, Nanos period) {
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = kSampleSignal;
  event._sigev_un._tid = tid;
  // Tells the handler where the first sample's time begins.
  event.sigev_value = timer_value_for(now(cpu_clock_of(tid)));
  timer_t timer{};
  if (timer_create(clock, &event, &timer) != 0) return false;
  timer_ = timer;
  const itimerspec setting{to_timespec(period), to_timespec(period)};
  return timer_settime(timer, 0, &setting, nullptr) == 0;
}

bool ThreadClock::start_perf_event(pid_t tid, Nanos period) {
  perf_event_ = open_perf_event(tid, period);
  const int fd = perf_event_.get();
  const f_owner_ex owner{F_OWNER_TID, tid};
  return perf_event_ && fcntl(fd, F_SETOWN_EX, &owner) == 0 && fcntl(fd, F_SETSIG, kSampleSignal) == 0 &&
         fcntl(fd, F_SETFL, O_ASYNC) == 0 && ioctl(fd, PERF_EVENT_IOC_ENABLE, 0) == 0;
}

}  // namespace jitscope::capture
