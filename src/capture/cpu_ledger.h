#pragma once

// Shares one thread's CPU time out among its samples, so that their weights add up to it.
//
// A perf event without privileges skips each period that ends in the kernel. Giving that time to the next
// sample would charge one function's system calls to another. So skipped periods are set aside, and paid
// to the scheduler ticks that land in the kernel, whose signal arrives where the thread returns from it.
//
// A thread's clock also runs on while its virtual CPU is descheduled. Such a gap has no ticks in the kernel
// to match it, and goes to the code that was stopped.

#include <algorithm>
#include <utility>

#include "capture/clock.h"

namespace jitscope::capture {

class SIGNAL_SAFE CpuLedger {
 public:
  void open(Nanos cpu) {
    accounted_ = cpu;
    kernel_ = 0;
  }

  // Each returns the weight of a sample taken at CPU time `cpu`; 0 means that none is due.

  // For a sampler that misses nothing.
  Nanos take_all(Nanos cpu) { return cpu > accounted_ ? cpu - std::exchange(accounted_, cpu) : 0; }

  Nanos take_user(Nanos cpu, Nanos period) {
    const Nanos elapsed = take_all(cpu);
    if (elapsed > period + kLongestTick) return elapsed;
    const Nanos periods = std::max<Nanos>((elapsed + period / 2) / period, 1);
    kernel_ += elapsed - elapsed / periods;
    // Where ticks cannot tell kernel from user time, nobody else would take it.
    const bool overdue = kernel_ > std::max(kMaxSetAside, 2 * period);
    return elapsed / periods + (overdue ? std::exchange(kernel_, 0) : 0);
  }

  // `ticked` is the system time that the kernel has counted since the last such sample.
  Nanos take_kernel(Nanos cpu, Nanos period, Nanos ticked) {
    const Nanos skipped = cpu > accounted_ ? (cpu - accounted_) / period * period : 0;
    if (skipped > ticked + kLongestTick) return std::exchange(kernel_, 0);
    accounted_ += skipped;
    return skipped + std::exchange(kernel_, 0);
  }

 private:
  static constexpr Nanos kMaxSetAside = 100 * kMillisecond;
  static constexpr Nanos kLongestTick = 10 * kMillisecond;

  Nanos accounted_ = 0;
  Nanos kernel_ = 0;
};

}  // namespace jitscope::capture
