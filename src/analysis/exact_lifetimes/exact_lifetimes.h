#pragma once

// Two consumers of the lifetimes in a heap trace: ExactLifetimes adds them up by site, and LifeList keeps
// each one. A selection applies to the birth of an object.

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
  Distribution allocations;  // Lifetimes by three clocks: allocations, bytes and time.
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

  // Dead objects whose age in allocations is below the same power of ten.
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
