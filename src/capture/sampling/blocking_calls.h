#pragma once

// The addresses of the system calls in which the wall sampler has found a thread blocked. The CPU sampler
// charges the time of context switches only to those calls. Any thread may use it, also in a signal handler.

#include <array>
#include <atomic>

#include "base/signal_safe.h"
#include "base/units.h"

namespace jitscope::capture {

class SIGNAL_SAFE BlockingCalls {
 public:
  void add(Address pc) {
    slots_[pc % slots_.size()] = pc;
    has_any_ = true;
  }

  // True for every call until one has been added, which is always so without --wall.
  bool may_block(Address pc) const { return !has_any_ || slots_[pc % slots_.size()] == pc; }

 private:
  std::array<std::atomic<Address>, 251> slots_{};
  std::atomic<bool> has_any_ = false;
};

inline constinit BlockingCalls blocking_calls;

}  // namespace jitscope::capture
