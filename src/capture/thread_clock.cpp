#include "capture/thread_clock.h"

#include <sys/ioctl.h>

#include "capture/clock.h"
#include "capture/cpu_sampler.h"
#include "capture/perf_event.h"

namespace jitscope::capture {

ThreadClock::ThreadClock(pid_t tid, format::Sampler sampler, Nanos period) {
  // Beside a perf event the timer fires on every tick, to find the time spent in the kernel.
  const bool ok = sampler == format::Sampler::perf_event
                      ? start_perf_event(tid, period) && start_timer(tid, kMillisecond / 2)
                      : start_timer(tid, period);
  if (!ok) error_ = errno;
}

ThreadClock::~ThreadClock() {
  if (timer_) timer_delete(*timer_);
}

bool ThreadClock::start_timer(pid_t tid, Nanos period) {
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = kSampleSignal;
  event._sigev_un._tid = tid;
  // Tells the handler where the first sample's time begins.
  event.sigev_value.sival_ptr = reinterpret_cast<void*>(now(cpu_clock_of(tid)));
  timer_t timer{};
  if (timer_create(cpu_clock_of(tid), &event, &timer) != 0) return false;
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
