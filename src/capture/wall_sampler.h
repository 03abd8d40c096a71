#pragma once

// Accounts for the time that a thread spends off the CPU, from another thread.
//
// A signal would make the thread's blocking call fail with EINTR. Instead, /proc tells where a blocked
// thread's stack is, and its CPU clock proves that it did not run while the stack was read.

#include <string>

#include "capture/emitter.h"
#include "capture/stack_recorder.h"

namespace jitscope::capture {

class WallSampler {
 public:
  explicit WallSampler(pid_t tid);

  void tick(StackRecorder& recorder, Emitter& emitter);

  // Reports time that was gathered for an unchanged stack.
  void flush(Emitter& emitter);

 private:
  void report_time_without_cpu(Nanos time, Emitter& emitter);
  format::SampleHead head(Nanos weight, format::ThreadState state) const;

  pid_t tid_;
  Nanos last_time_;
  Nanos last_cpu_;
  Nanos run_delay_;  // Total time on a run queue, when last read.
  Nanos run_delay_read_at_;
  bool has_stack_ = false;  // The last `waiting` sample still describes the thread.
  int64_t unreported_ = 0;  // Off-CPU time; briefly negative, since the clocks are not read at once.
};

}  // namespace jitscope::capture
