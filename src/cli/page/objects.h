#pragma once

// The sections of a page's data that describe objects.

#include "analysis/exact_lifetimes/exact_lifetimes.h"
#include "cli/page/names.h"
#include "cli/page/timed_sums.h"

namespace jitscope::cli {

// The page's allocations, lifetimes, live heap and leaks. It must be the sink while the recording is read.
class PageObjects final : public analysis::LifeSink {
 public:
  explicit PageObjects(const analysis::Selection& selection) : filter_(selection) {}

  void on_allocation(analysis::ProcessId process, const analysis::AllocationPoint& at) override;
  void on_life(const analysis::Profile& profile, const analysis::Life& life) override;

  // It drops the objects whose deaths are unknown from the profile.
  void write(PageWriter& json, analysis::Profile& profile, PageNames& names);

 private:
  void write_live_heap(PageWriter& json, const analysis::Profile& profile) const;

  analysis::ObjectFilter filter_;
  std::map<analysis::ProcessId, analysis::HeapCurve> curves_;
  TimedSums<3, 2> births_;
  TimedSums<4, 2> lives_;
};

}  // namespace jitscope::cli
