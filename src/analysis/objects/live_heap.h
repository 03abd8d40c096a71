#pragma once

// Estimates the size of the live heap over time, from the sampled objects that survived each collection.

#include <vector>

#include "analysis/model/profile.h"

namespace jitscope::analysis {

// What all heaps held after their last collections. Unless those were full, it includes old garbage.
struct LivePoint {
  Nanos time = 0;
  double bytes = 0;
  bool is_full = false;
};

// A point for each collection of a heap that has selected objects. Native blocks get evenly spaced points.
std::vector<LivePoint> live_heap(const Profile& profile);

}  // namespace jitscope::analysis
