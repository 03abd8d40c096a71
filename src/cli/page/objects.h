#pragma once

// The sections of a page's data that describe objects.

#include "analysis/exact_lifetimes/exact_lifetimes.h"
#include "cli/page/names.h"
#include "cli/page/timed_sums.h"

namespace jitscope::cli {

// The leak check needs all objects in memory, and a heap trace can have too many for that.
constexpr size_t kMostTracedObjects = 4'000'000;

// If the loader has stopped keeping the objects of heap traces at `limit`, this drops those that it kept.
void drop_traced_objects_at(size_t limit, analysis::Profile& profile);

// The page's allocations, lifetimes, live heap and leaks. It must be the sink while the recording is read.
class PageObjects final : public analysis::LifeSink {
 public:
  explicit PageObjects(const analysis::Selection& selection) : filter_(selection) {}

  void on_allocation(analysis::ProcessId process, const analysis::AllocationPoint& at) override;
  void on_life(const analysis::Profile& profile, const analysis::Life& life) override;

  // It drops the objects whose deaths are unknown from the profile.
  void write(PageWriter& json, analysis::Profile& profile, PageNames& names);

 private:
  void write_lives(PageWriter& json, const analysis::Profile& profile);
  void write_live_heap(PageWriter& json, const analysis::Profile& profile) const;

  analysis::ObjectFilter filter_;
  std::map<analysis::ProcessId, analysis::HeapCurve> curves_;
  TimedSums<4, 3> births_;
  TimedSums<4, 3> exact_lives_;
};

}  // namespace jitscope::cli
