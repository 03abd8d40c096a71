#pragma once

// Pads one thread's samples to the same cost while some of them have deep stacks.
//
// The time spent on a walk counts towards the next period, so it brings the next sample closer in the
// program's own time. If only deep stacks had that effect, a program that alternates quickly would
// synchronise with the sampler, and be sampled in the same place again and again. In a simulation, that
// skewed shares by up to 40 percentage points.

#include "base/clock.h"

namespace jitscope::capture {

class SIGNAL_SAFE WalkPace {
 public:
  // Returns how long to spin after a walk that took `cost`. It is less than `period`, the time between two
  // signals.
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
