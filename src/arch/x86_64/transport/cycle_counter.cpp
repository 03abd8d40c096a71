// Decides whether the time-stamp counter can time calls.

#include <cpuid.h>
#include <sys/prctl.h>

#include "base/descriptor.h"
#include "capture/transport/ticks.h"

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

}  // namespace jitscope::capture
