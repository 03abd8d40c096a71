#pragma once

// Notices a thread that runs only between the scheduler's ticks, where its CPU timer cannot fire.
//
// On a crowded CPU, other threads give way at a tick. Since Linux 6.6, one that enters the scheduler by
// itself, as by reading its CPU clock, gives way as soon as its slice ends, and that is before the next tick.
// It can go on like that for seconds. A thread that wakes on that CPU just before each tick makes the others
// give way then, so that the slice includes the tick.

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
