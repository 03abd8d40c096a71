#pragma once

#include <ctime>
#include <optional>

#include "format/descriptor.h"
#include "format/records.h"

namespace jitscope::capture {

// Before Linux 5.9, a CPU timer sends its signal from the tick's interrupt. If that lands in a system call,
// epoll_wait and its like fail with EINTR. Later kernels send it as the thread returns to user mode.
bool can_sample_system_calls();

// Sends kSampleSignal to one thread of this process as it uses CPU time, for as long as this exists.
class ThreadClock {
 public:
  ThreadClock(pid_t tid, format::Sampler sampler, Nanos period);
  ThreadClock(const ThreadClock&) = delete;
  ThreadClock& operator=(const ThreadClock&) = delete;
  ~ThreadClock();

  // The errno of what could not be set up, or 0.
  int error() const { return error_; }

 private:
  bool start_timer(pid_t tid, clockid_t clock, Nanos period);
  bool start_perf_event(pid_t tid, Nanos period);

  std::optional<timer_t> timer_;
  Descriptor perf_event_;
  int error_ = 0;
};

}  // namespace jitscope::capture
