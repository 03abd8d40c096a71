#pragma once

// Detects a thread that runs only between scheduler ticks. A CPU timer fires only at a tick, so it never
// samples such a thread.
//
// On a crowded CPU, most threads are preempted at a tick. Since Linux 6.6, a thread that enters the scheduler
// by itself, for example by reading its CPU clock, is preempted as soon as its time slice ends. That is
// before the next tick, and the pattern can last for seconds. To break it, the sampling loop wakes on that
// CPU just before each tick. That forces a switch, so the next slice includes the tick.

#include <sys/types.h>

#include <optional>

#include "base/clock.h"

namespace jitscope::capture {

class TickWatch {
 public:
  explicit TickWatch(pid_t tid) : tid_(tid), cpu_(now(cpu_clock_of(tid))), cpu_at_tick_(cpu_) {}

  // If the thread has lately missed ticks, returns its CPU time since it last met one.
  std::optional<Nanos> check(Nanos time);

 private:
  pid_t tid_;
  Nanos cpu_;
  Nanos cpu_at_tick_;
  Nanos ticked_ = 0;
  Nanos needs_help_until_ = 0;
};

Nanos time_until_just_before_tick();

// The CPU that a thread last ran on.
std::optional<unsigned> last_cpu_of(pid_t tid);

}  // namespace jitscope::capture
