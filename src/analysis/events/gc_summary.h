#pragma once

// Computes statistics of GC pauses, for each kind of collection.

#include <string_view>
#include <vector>

#include "analysis/model/profile.h"

namespace jitscope::analysis {

// Percentiles are by nearest rank, so each is a pause that happened.
struct PauseStatistics {
  std::string_view kind;
  uint64_t count = 0;
  Nanos total = 0;
  Nanos p50 = 0;
  Nanos p90 = 0;
  Nanos p99 = 0;
  Nanos max = 0;
};

// One entry for each kind of pause, and last one of kind "all". Empty if there was no pause.
std::vector<PauseStatistics> summarize_gc(const Profile& profile);

}  // namespace jitscope::analysis
