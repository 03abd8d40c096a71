#include "capture/transport/ticks.h"

#include <algorithm>

namespace jitscope::capture {

TickScale::TickScale(bool cycle_counter) : cycle_counter_(cycle_counter) {
  if (cycle_counter_) first_ = last_ = read_both();
}

// The tightest of a few tries, since the thread may be interrupted between the two clocks.
TickScale::ClockPair TickScale::read_both() {
  ClockPair best;
  Ticks narrowest = UINT64_MAX;
  for (int i = 0; i < 4; ++i) {
    const Ticks before = read_ticks(true);
    const Nanos time = now();
    const Ticks width = read_ticks(true) - before;
    if (width < narrowest) best = {before + width / 2, time};
    narrowest = std::min(narrowest, width);
  }
  return best;
}

void TickScale::refresh() {
  if (!cycle_counter_) return;
  last_ = read_both();
  if (last_.ticks <= first_.ticks) return;
  nanos_per_tick_ =
      static_cast<double>(last_.time - first_.time) / static_cast<double>(last_.ticks - first_.ticks);
}

Nanos TickScale::duration(Ticks ticks) const {
  constexpr double kLongest = 1e18;
  if (!cycle_counter_) return ticks;
  return static_cast<Nanos>(std::min(static_cast<double>(ticks) * nanos_per_tick_, kLongest));
}

Nanos TickScale::time(Ticks ticks) const {
  return ticks >= last_.ticks ? last_.time + duration(ticks - last_.ticks)
                              : last_.time - duration(last_.ticks - ticks);
}

}  // namespace jitscope::capture
