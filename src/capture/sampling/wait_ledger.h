#pragma once

// Divides one thread's off-CPU time among the waits in which the wall sampler finds it. A "look" is one check
// of the thread's state.
//
// The thread's clocks give the total off-CPU time, but not which wait it belongs to. Charging each wait with
// all the time since the previous look would favour whichever wait follows a long one. Each look therefore
// has the same weight, which is correct on average. The difference from the true total is added gradually, so
// that it spreads over many waits.

#include <algorithm>

#include "base/clock.h"

namespace jitscope::capture {

class WaitLedger {
 public:
  // `interval` is the average time between two looks.
  explicit WaitLedger(Nanos interval) : interval_(static_cast<int64_t>(interval)) {}

  // `cpu` is what the thread used in `elapsed`. It can be more, since the clocks are not read at once.
  void add(Nanos elapsed, Nanos cpu) { balance_ += static_cast<int64_t>(elapsed - cpu); }

  // Each returns the time to report.

  // For time on a run queue, some of which may have been reported as part of a wait.
  Nanos take_runnable(Nanos delay) { return take(static_cast<int64_t>(delay)); }

  // For a wait that the thread is found in, by a look that stands for `time`.
  Nanos take_wait(Nanos time) {
    const auto share = static_cast<int64_t>(time);
    return take(share + std::min(balance_ - share, kMostOwed * interval_) / kLooksToSettle);
  }

  // For a balance that is too large to be chance, which means that the looks have missed some waits.
  Nanos take_excess() { return take(balance_ - kMostOwed * interval_); }

 private:
  static constexpr int64_t kLooksToSettle = 32;
  static constexpr int64_t kMostOwed = 32;      // In intervals.
  static constexpr int64_t kMostAdvanced = 12;  // The same.

  Nanos take(int64_t wanted) {
    const int64_t taken = std::max<int64_t>(std::min(wanted, balance_ + kMostAdvanced * interval_), 0);
    balance_ -= taken;
    return taken;
  }

  int64_t interval_;
  int64_t balance_ = 0;
};

}  // namespace jitscope::capture
