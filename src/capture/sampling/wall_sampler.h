#pragma once

// Samples the time that one thread spends off the CPU, for --wall. It runs on the sampling loop's thread, and
// sends the sampled thread no signal.

#include "capture/sampling/blocked_stack.h"
#include "capture/sampling/wait_ledger.h"
#include "capture/session/emitter.h"

namespace jitscope::capture {

class WallSampler {
 public:
  // `interval` is the average time between two ticks.
  WallSampler(pid_t tid, Nanos interval);

  // `slept` is the random time that the caller meant to leave since the last tick.
  void tick(Nanos slept, BlockedStack& stacks, Emitter& emitter);

  // Reports time that was gathered for an unchanged stack.
  void flush(Emitter& emitter);

 private:
  // The wait that the last `waiting` sample describes.
  struct Wait {
    Nanos cpu;
    Nanos seen_at;
  };

  void report_time_without_cpu(Emitter& emitter);
  void report_without_stack(Nanos weight, Emitter& emitter);
  format::SampleHead head(Nanos weight, format::ThreadState state) const;

  pid_t tid_;
  Nanos interval_;
  WaitLedger ledger_;
  Nanos last_time_;
  Nanos last_cpu_;
  Nanos run_delay_;  // Total time on a run queue, when last read.
  Nanos run_delay_read_at_;
  std::optional<Wait> wait_;
  Nanos unreported_wait_ = 0;
  Nanos unreported_run_delay_ = 0;
};

}  // namespace jitscope::capture
