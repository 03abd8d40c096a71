#pragma once

// Judges whether the live bytes of one set of native blocks keep growing.
//
// No collection tells garbage from what is kept, so the evidence is the floor: the least bytes that were
// alive during a part of the run. Blocks that come and go do not raise it. A leak raises it in every part.

#include <array>
#include <span>

#include "analysis/model/profile.h"

namespace jitscope::analysis::native_check {

constexpr size_t kParts = 16;
using Parts = std::array<Nanos, kParts + 1>;  // When each starts, and when the last ends.

struct Growth {
  bool is_leak = false;
  // Of the floor, from the second quarter to the last part.
  double bytes = 0;
  double bytes_per_second = 0;
  // The floor rose by this much in the second half, beyond noise and beyond its earlier heights. Otherwise 0.
  double late_bytes = 0;
  // What a steady leak must add over the whole run, beyond least_visible_leak, to show among these blocks.
  double cover = 0;
  // These three are of the blocks at the last floor.
  double live_bytes = 0;
  double live_count = 0;
  size_t live_samples = 0;
};

struct Scale {
  double interval = 0;      // Of the sampler.
  double least_growth = 0;  // Anything smaller is not worth a report.

  // Where nothing else is alive, a steady leak of this size is found in 19 runs of 20.
  double least_visible_leak() const;
};

Growth judge_growth(std::span<const Allocation* const> blocks, const Parts& parts, const Scale& scale);

}  // namespace jitscope::analysis::native_check
