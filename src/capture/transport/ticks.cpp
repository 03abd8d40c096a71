#include "capture/transport/ticks.h"

#include <cpuid.h>
#include <sys/prctl.h>

#include "base/descriptor.h"

namespace jitscope::capture {

bool has_usable_cycle_counter() {
  constexpr unsigned kPowerManagement = 0x80000007;
  constexpr unsigned kInvariant = 1U << 8;
  unsigned eax = 0;
  unsigned ebx = 0;
  unsigned ecx = 0;
  unsigned edx = 0;
  if (__get_cpuid(kPowerManagement, &eax, &ebx, &ecx, &edx) == 0 || (edx & kInvariant) == 0) return false;
  int access = PR_TSC_ENABLE;
  prctl(PR_GET_TSC, &access);
  // The kernel compares the cores' counters, and withdraws them if they disagree.
  const auto sources = read_file("/sys/devices/system/clocksource/clocksource0/available_clocksource");
  return access == PR_TSC_ENABLE && (!sources || (' ' + *sources).find(" tsc ") != std::string::npos);
}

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
