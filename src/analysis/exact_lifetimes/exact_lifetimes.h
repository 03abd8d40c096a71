#pragma once

// The two ways to take the lives of a heap trace: added up, or one by one. A selection picks objects by their
// birth.

#include "analysis/exact_lifetimes/distribution.h"
#include "analysis/exact_lifetimes/heap_curves.h"
#include "analysis/exact_lifetimes/trace_replay.h"
#include "analysis/model/selection.h"
#include "analysis/objects/allocation_sites.h"

namespace jitscope::analysis {

struct ExactSite {
  Site site;  // Without its objects.
  uint64_t alive = 0;
  uint64_t alive_bytes = 0;
  Distribution allocations;  // The three clocks.
  Distribution bytes;
  Distribution time;
  NumberMap<uint64_t> deaths;  // See ExactLifetimes::deaths_of.
};

class ExactLifetimes final : public LifeSink {
 public:
  struct ProcessCurves {
    HeapCurve heap;
    NurseryModel nursery;
    bool has_objects = false;
  };

  // The dead, by the least power of ten allocations above their age.
  struct Bucket {
    uint64_t count = 0;
    uint64_t bytes = 0;
  };

  ExactLifetimes(const Selection& selection, Grouping grouping);

  void on_allocation(ProcessId process, const AllocationPoint& at) override;
  void on_life(const Profile& profile, const Life& life) override;

  // Most bytes first.
  std::vector<const ExactSite*> sites() const;
  const std::vector<Bucket>& histogram() const { return histogram_; }
  const std::map<ProcessId, ProcessCurves>& curves() const { return curves_; }

  // Where its objects were last reachable, and how many: most first.
  std::vector<std::pair<const std::vector<SitePlace>*, uint64_t>> deaths_of(const ExactSite& site) const;

 private:
  ObjectFilter filter_;
  SiteIndex index_;
  SiteIndex last_places_;
  std::vector<ExactSite> sites_;
  std::vector<Bucket> histogram_;
  std::map<ProcessId, ProcessCurves> curves_;
};

class LifeList final : public LifeSink {
 public:
  explicit LifeList(const Selection& selection) : filter_(selection) {}

  void on_life(const Profile& profile, const Life& life) override;

  // By process, and then by birth.
  std::vector<Life> take(const Profile& profile);

 private:
  ObjectFilter filter_;
  std::vector<Life> lives_;
};

}  // namespace jitscope::analysis
