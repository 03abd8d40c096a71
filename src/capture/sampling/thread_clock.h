#pragma once

// The per-thread perf event and CPU timer that trigger samples.

#include <ctime>
#include <memory>
#include <optional>

#include "base/descriptor.h"
#include "format/records.h"

namespace jitscope::capture {

// Before Linux 5.9, a CPU timer sends its signal from the tick's interrupt. If that lands in a system call,
// epoll_wait and its like fail with EINTR. Later kernels send it as the thread returns to user mode.
bool can_sample_system_calls();

// Sends kSampleSignal to one thread of this process as it uses CPU time, for as long as this exists. If
// the thread cannot have a perf event, a CPU timer does it alone.
class ThreadClock {
 public:
  ThreadClock(pid_t tid, format::Sampler sampler, Nanos period);
  ThreadClock(const ThreadClock&) = delete;
  ThreadClock& operator=(const ThreadClock&) = delete;
  ~ThreadClock();

  // The errno of what keeps the thread from being sampled, or 0.
  int error() const { return error_; }

  // The errno of a perf event that was wanted and could not be had, or 0.
  int perf_event_error() const { return perf_event_error_; }

  bool has_perf_event() const { return perf_event_ || perf_page_; }

 private:
  struct Unmap {
    void operator()(void* page) const;
  };

  bool start_timer(pid_t tid, clockid_t clock, Nanos first, Nanos period);
  bool start_perf_event(pid_t tid, Nanos period);

  std::optional<timer_t> timer_;
  // Either keeps the event alive.
  Descriptor perf_event_;
  std::unique_ptr<void, Unmap> perf_page_;
  int perf_event_error_ = 0;
  int error_ = 0;
};

}  // namespace jitscope::capture
