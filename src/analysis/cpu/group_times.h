#pragma once

// Computes flat profiles by file or by package.

#include "analysis/cpu/attribution.h"
#include "analysis/model/code_groups.h"

namespace jitscope::analysis {

// Each sample counts in `self` of one row, and in `own` of one row. The collector, the compilers and the
// profiler are rows of their own.
struct GroupTime {
  Function group;
  Nanos self = 0;
  Nanos own = 0;
  Nanos total = 0;      // Any of its functions was on the stack, however many.
  double variance = 0;  // Of `own`; see variance_of.
};

// Largest `own` first.
std::vector<GroupTime> group_times(const Profile& profile, const Attribution& attribution, GroupBy by);

}  // namespace jitscope::analysis
