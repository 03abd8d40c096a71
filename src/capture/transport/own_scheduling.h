#pragma once

// Asks the scheduler for favours for the calling thread, and for no other.
//
// A seccomp filter may end the program for these system calls. So they are made only under as many filters as
// the recorder has, and has tried them under.

#include <sched.h>

#include <atomic>
#include <cstdint>
#include <optional>

namespace jitscope::capture {

class OwnScheduling {
 public:
  // The recorder may set `tried_filters` later.
  explicit OwnScheduling(const std::atomic<uint32_t>& tried_filters) : tried_filters_(tried_filters) {}

  // With nothing, the thread may again run wherever it could at first.
  void stay_on(std::optional<unsigned> cpu);

  // So that a timer wakes the thread on time, and not when the program next blocks or wakes.
  void wake_punctually();

 private:
  bool is_allowed();

  const std::atomic<uint32_t>& tried_filters_;
  std::optional<unsigned> cpu_;
  cpu_set_t first_cpus_{};
  std::optional<uint32_t> refused_at_;  // The value of `tried_filters_` that was too low.
  bool is_punctual_ = false;
};

// How many seccomp filters the calling thread has. Nothing if it has some, and the kernel does not count
// them.
std::optional<uint32_t> count_seccomp_filters();

}  // namespace jitscope::capture
