#include "capture/sampling/tick_watch.h"

#include <utility>

#include "base/proc_text.h"
#include "capture/session/threads.h"

namespace jitscope::capture {

std::optional<Nanos> TickWatch::check(Nanos time) {
  constexpr Nanos kTicksMissed = 2;
  constexpr Nanos kHelpTime = 2 * kSecond;  // Help hides the need for it, so it is withdrawn to look again.
  const Nanos cpu = now(cpu_clock_of(tid_));
  if (cpu > cpu_) {
    cpu_ = cpu;
    const Nanos ticked = now(user_and_system_time_clock_of(tid_));
    if (std::exchange(ticked_, ticked) != ticked) cpu_at_tick_ = cpu;
    if (cpu - cpu_at_tick_ > kTicksMissed * scheduler_tick()) needs_help_until_ = time + kHelpTime;
  }
  return time < needs_help_until_ ? std::optional(cpu_ - cpu_at_tick_) : std::nullopt;
}

// Ticks fall on multiples of their period.
Nanos time_until_just_before_tick() {
  constexpr Nanos kLead = 400'000;  // The shortest default slice is 700 µs.
  const Nanos tick = scheduler_tick();
  return tick - (now() + kLead) % tick;
}

std::optional<unsigned> last_cpu_of(pid_t tid) {
  return ProcStat(read_task_file(tid, "stat")).number(ProcStat::Field::processor);
}

}  // namespace jitscope::capture
