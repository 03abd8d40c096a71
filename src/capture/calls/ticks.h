#pragma once

#include "capture/calls/call_table.h"
#include "capture/clock.h"

namespace jitscope::capture {

// Whether the cycle counter runs at one rate, on all cores alike, and may be read.
bool has_usable_cycle_counter();

SIGNAL_SAFE inline Ticks read_ticks(bool cycle_counter) {
  return cycle_counter ? __builtin_ia32_rdtsc() : now();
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
  struct Moment {
    Ticks ticks = 0;
    Nanos time = 0;
  };

  static Moment read_both();

  bool cycle_counter_;
  Moment first_;
  Moment last_;
  double nanos_per_tick_ = 1;
};

}  // namespace jitscope::capture
