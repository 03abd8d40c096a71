#pragma once

// Divides one thread's CPU time among its samples, so that their weights add up to that time.
//
// An unprivileged perf event skips each period that ends in the kernel. Giving that time to the next sample
// would charge one function's system calls to another function. The ledger therefore sets skipped periods
// aside. It gives them to the samples of a CPU timer whose tick lands in the kernel, because that signal
// arrives at the caller of the system call.
//
// Periods are also skipped while a virtual CPU is descheduled, because the thread's clock keeps running. That
// time must not be charged to a brief system call. Kernel samples therefore get only as much time as the
// kernel's own tick counts support, and the rest goes to the code that was interrupted.
//
// Those counts miss much of a context switch, which runs with interrupts off. So the ledger also allows the
// kernel a fixed time for each wait of the thread.
//
// Walking a stack also uses the thread's CPU time, and more for a deep stack. The ledger subtracts that
// overhead in whole periods, and skips one signal for each. Each period of the program's own time thus gets
// one sample.

#include <algorithm>
#include <utility>

#include "base/clock.h"

namespace jitscope::capture {

class SIGNAL_SAFE CpuLedger {
 public:
  constexpr CpuLedger() = default;

  // `period` is the time between two signals, and `tick` the scheduler's.
  CpuLedger(Nanos cpu, Nanos period, Nanos tick) : period_(period), tick_(tick), accounted_(cpu) {}

  Nanos period() const { return period_; }

  // Notes what taking a sample cost. Returns the time to report as the profiler's now.
  Nanos take_overhead(Nanos cost) {
    overhead_ += cost;
    const Nanos whole = overhead_ / period_ * period_;
    overhead_ -= whole;
    accounted_ += whole;
    if (whole > 0) due_ = accounted_ + period_ / 2;
    return whole;
  }

  // Returns false for a signal that should be skipped, because its period was charged to the profiler.
  bool is_due(Nanos cpu) const { return cpu >= due_; }

  // Each returns the weight of a sample taken at CPU time `cpu`; 0 means that none is due.

  // For a sampler that misses nothing.
  Nanos take_all(Nanos cpu) { return cpu > accounted_ ? cpu - std::exchange(accounted_, cpu) : 0; }

  // `waits` is how often the thread has blocked since the last such sample.
  Nanos take_user(Nanos cpu, uint64_t waits = 0) {
    Nanos elapsed = take_all(cpu);
    if (elapsed > period_ + kLongestTick) return elapsed;  // So long in the kernel would have met a tick.
    allowed_ = std::min(allowed_ + waits * kLongestSwitch, kLongestTick);
    const Nanos switching = std::min(elapsed - std::min(elapsed, period_), allowed_);
    allowed_ -= switching;
    switching_ += switching;
    elapsed -= switching;
    // The event's clock also stands still for a part of each context switch, so more than whole periods is
    // skipped.
    const Nanos own = std::min(set_aside_ + elapsed, period_);
    const Nanos skipped = set_aside_ + elapsed - own;
    set_aside_ = std::min(skipped, kTicksSetAside * tick_ + 2 * period_);
    return own + skipped - set_aside_;
  }

  // `ticked` is the system time that the kernel has counted since the last such sample. `may_block` is false
  // for a system call that is not known to wait.
  Nanos take_kernel(Nanos cpu, Nanos ticked, bool may_block = true) {
    const Nanos skipped = cpu > accounted_ ? (cpu - accounted_) / period_ * period_ : 0;
    if (skipped <= ticked + period_ + kLongestTick) {
      accounted_ += skipped;
      set_aside_ += skipped;
    }
    // Twice, so that what was set aside by chance is soon paid off.
    const Nanos paid = std::min(set_aside_, 2 * ticked);
    set_aside_ -= paid;
    return paid + (may_block ? std::exchange(switching_, 0) : 0);
  }

  // The time of context switches that has waited too long for a tick in the kernel.
  Nanos take_overdue() {
    const Nanos overdue = switching_ - std::min(switching_, kMostTicksOfSwitching * tick_);
    switching_ -= overdue;
    return overdue;
  }

  // For a thread that ends: the kernel time that no tick has claimed.
  Nanos take_unclaimed() { return std::exchange(set_aside_, 0) + std::exchange(switching_, 0); }

  struct Split {
    Nanos user;
    Nanos kernel;
  };

  // For a sampler that fires only in user mode, after each `user_period` there. What it skipped was spent in
  // the kernel.
  Split split(Nanos cpu, Nanos user_period) {
    const Nanos elapsed = take_all(cpu);
    const Nanos own = one_period_of(elapsed, user_period);
    return {own, elapsed - own};
  }

 private:
  static constexpr Nanos kLongestTick = 10 * kMillisecond;
  static constexpr Nanos kTicksSetAside = 4;
  static constexpr Nanos kLongestSwitch = kMillisecond / 20;
  static constexpr Nanos kMostTicksOfSwitching = 32;

  static Nanos one_period_of(Nanos elapsed, Nanos period) {
    return elapsed / std::max<Nanos>((elapsed + period / 2) / period, 1);
  }

  Nanos period_ = 0;
  Nanos tick_ = 0;
  Nanos accounted_ = 0;
  Nanos set_aside_ = 0;
  Nanos allowed_ = 0;             // For context switches, and not yet used.
  Nanos switching_ = 0;           // Used, and not yet paid to a sample.
  Nanos overhead_ = period_ / 2;  // So that it is rounded to the nearest period.
  Nanos due_ = 0;
};

}  // namespace jitscope::capture
