#pragma once

// Reads the monotonic clock and the CPU clocks of threads and processes.

#include <sys/types.h>

#include <ctime>

#include "base/signal_safe.h"
#include "base/units.h"

namespace jitscope {

// Returns the clock's time, or 0 for the clock of a thread that has ended.
SIGNAL_SAFE inline Nanos now(clockid_t clock = CLOCK_MONOTONIC) {
  timespec time{};
  return clock_gettime(clock, &time) == 0 ? time.tv_sec * kSecond + time.tv_nsec : 0;
}

constexpr timespec to_timespec(Nanos time) {
  return {static_cast<time_t>(time / kSecond), static_cast<long>(time % kSecond)};
}

SIGNAL_SAFE inline Nanos scheduler_tick() {
  timespec resolution{};
  clock_getres(CLOCK_MONOTONIC_COARSE, &resolution);
  return resolution.tv_nsec;
}

SIGNAL_SAFE inline void nap(Nanos time) {
  const timespec duration = to_timespec(time);
  clock_nanosleep(CLOCK_MONOTONIC, 0, &duration, nullptr);  // Unlike nanosleep, it leaves errno alone.
}

// The kernel's ids for the CPU clocks of a thread or a process. glibc can make a thread's id only from a
// pthread_t.
constexpr clockid_t cpu_clock_of(pid_t tid) { return ~tid * 8 + 6; }
constexpr clockid_t user_time_clock_of(pid_t tid) { return ~tid * 8 + 5; }
constexpr clockid_t user_and_system_time_clock_of(pid_t tid) { return ~tid * 8 + 4; }
constexpr clockid_t cpu_clock_of_process(pid_t pid) { return ~pid * 8 + 2; }
constexpr clockid_t kOwnUserTimeClock = ~0 * 8 + 5;
constexpr clockid_t kOwnUserAndSystemTimeClock = ~0 * 8 + 4;

}  // namespace jitscope
