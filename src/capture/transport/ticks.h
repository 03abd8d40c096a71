#pragma once

// The clock for timing calls: the CPU's cycle counter if it is usable, and otherwise the monotonic clock.

#include "arch/instructions.h"
#include "base/clock.h"
#include "capture/transport/call_table.h"

namespace jitscope::capture {

// Whether the cycle counter has a constant rate, agrees across cores, and may be read by this process. Each
// architecture implements this.
bool has_usable_cycle_counter();

SIGNAL_SAFE inline Ticks read_ticks(bool cycle_counter) {
  return cycle_counter ? read_cycle_counter() : now();
}

// Converts ticks to the sampler's clock. The rate is measured over its whole life, and times count from the
// last refresh(), so that they do not drift when the system slews its clock.
class TickScale {
 public:
  explicit TickScale(bool cycle_counter);

  void refresh();
  Nanos duration(Ticks ticks) const;
  Nanos time(Ticks ticks) const;

 private:
  struct ClockPair {
    Ticks ticks = 0;
    Nanos time = 0;
  };

  static ClockPair read_both();

  bool cycle_counter_;
  ClockPair first_;
  ClockPair last_;
  double nanos_per_tick_ = 1;
};

}  // namespace jitscope::capture
