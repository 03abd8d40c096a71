#pragma once

#include <ctime>
#include <optional>

#include "format/descriptor.h"
#include "format/records.h"

namespace jitscope::capture {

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
  bool start_timer(pid_t tid, Nanos period);
  bool start_perf_event(pid_t tid, Nanos period);

  std::optional<timer_t> timer_;
  Descriptor perf_event_;
  int error_ = 0;
};

}  // namespace jitscope::capture
