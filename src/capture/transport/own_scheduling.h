#pragma once

// Changes the CPU affinity and the wake-up latency of the calling thread, and of no other thread.
//
// A seccomp filter could kill the program for these system calls. The recorder therefore tries them first
// under its own filters, and we make them only if the program has no more filters than that.

#include <sched.h>

#include <atomic>
#include <cstdint>
#include <optional>

namespace jitscope::capture {

class OwnScheduling {
 public:
  // The recorder may set `tried_filters` later.
  explicit OwnScheduling(const std::atomic<uint32_t>& tried_filters) : tried_filters_(tried_filters) {}

  // Pins the thread to `cpu`. Without a value, it restores the thread's original affinity.
  void stay_on(std::optional<unsigned> cpu);

  // Makes timers wake the thread on time, instead of when the program next blocks or wakes.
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
