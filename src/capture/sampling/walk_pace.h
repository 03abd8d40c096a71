#pragma once

// Makes one thread's samples all take the same time, while some of them have deep stacks.
//
// The time of a walk brings the next sample that much closer in the program's own time. If only deep stacks
// did that, a program that alternates quickly would lock into step, and be sampled in the same place again
// and again. In a simulation, that put shares off by as much as 40 points.

#include "base/clock.h"

namespace jitscope::capture {

class SIGNAL_SAFE WalkPace {
 public:
  // How long to go on after a walk that took `cost`. It is less than `period`, the time between two signals.
  Nanos padding(size_t frames, Nanos cost, Nanos period) {
    if (frames >= kDeep) {
      deep_cost_ = samples_left_ > 0 ? (7 * deep_cost_ + cost) / 8 : cost;
      samples_left_ = kSamplesAfterDeep;
    }
    if (samples_left_ == 0) return 0;
    --samples_left_;
    const Nanos target = deep_cost_ + deep_cost_ / 4;
    return target > cost ? (target - cost) % period : 0;
  }

 private:
  static constexpr size_t kDeep = 500;
  static constexpr unsigned kSamplesAfterDeep = 64;

  Nanos deep_cost_ = 0;
  unsigned samples_left_ = 0;
};

}  // namespace jitscope::capture
