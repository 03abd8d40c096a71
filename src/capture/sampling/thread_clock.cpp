#include "capture/sampling/thread_clock.h"

#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cstring>

#include "arch/machine.h"
#include "base/clock.h"
#include "capture/sampling/sample_signal.h"
#include "capture/session/threads.h"
#include "capture/transport/perf_event.h"

namespace jitscope::capture {
namespace {

// The lowest numbers stay free for reading /proc, however many threads there are.
constexpr int kSpareDescriptors = 4;

}  // namespace

bool can_sample_system_calls() {
  static const bool can = [] {
    utsname system{};
    return uname(&system) == 0 && strverscmp(system.release, "5.9") >= 0;
  }();
  return can;
}

ThreadClock::ThreadClock(pid_t tid, format::Sampler sampler, Nanos period) {
  if (sampler == format::Sampler::perf_event && !start_perf_event(tid, period)) perf_event_error_ = errno;
  bool ok = true;
  if (!can_sample_system_calls()) {
    // This clock advances only at ticks that land in user mode, so only those can fire the timer.
    ok = has_perf_event() || start_timer(tid, user_time_clock_of(tid), period, period);
  } else if (has_perf_event()) {
    // Beside a perf event the timer fires on every tick, to find the time spent in the kernel.
    ok = start_timer(tid, cpu_clock_of(tid), kMillisecond / 2, kMillisecond / 2);
  } else {
    // It fires at the tick after it expires. So on average, the first sample is in the middle of its period.
    const Nanos first = (period - std::min(period, scheduler_tick())) / 2 + 1;
    ok = start_timer(tid, cpu_clock_of(tid), first, period);
  }
  if (!ok) error_ = errno;
}

void ThreadClock::Unmap::operator()(void* page) const { munmap(page, page_size()); }

ThreadClock::~ThreadClock() {
  if (timer_) timer_delete(*timer_);
}

bool ThreadClock::start_timer(pid_t tid, clockid_t clock, Nanos first, Nanos period) {
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = kSampleSignal;
  event._sigev_un._tid = tid;
  // Tells the handler where the first sample's time begins.
  event.sigev_value = timer_value_for({now(cpu_clock_of(tid)), has_perf_event()});
  timer_t timer{};
  if (timer_create(clock, &event, &timer) != 0) return false;
  timer_ = timer;
  const itimerspec setting{to_timespec(period), to_timespec(first)};
  return timer_settime(timer, 0, &setting, nullptr) == 0;
}

bool ThreadClock::start_perf_event(pid_t tid, Nanos period) {
  const Descriptor event = open_perf_event(tid, period);
  if (!event) return false;
  const int fd = event.get();
  if (has_own_descriptors()) {
    perf_event_ = Descriptor(fcntl(fd, F_DUPFD_CLOEXEC, kSpareDescriptors));
  } else if (void* page = mmap(nullptr, page_size(), PROT_READ, MAP_SHARED, fd, 0); page != MAP_FAILED) {
    // A mapping counts as locked memory, but takes none of the program's descriptors.
    perf_page_.reset(page);
  }
  const f_owner_ex owner{F_OWNER_TID, tid};
  if (has_perf_event() && fcntl(fd, F_SETOWN_EX, &owner) == 0 && fcntl(fd, F_SETSIG, kSampleSignal) == 0 &&
      fcntl(fd, F_SETFL, O_ASYNC) == 0 && ioctl(fd, PERF_EVENT_IOC_ENABLE, 0) == 0) {
    return true;
  }
  perf_event_.reset();
  perf_page_.reset();
  return false;
}

}  // namespace jitscope::capture
