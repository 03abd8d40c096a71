#pragma once

// Adds up, by site, the memory that dead objects held until the collector freed them. A selection applies to
// the birth of an object. Memory use grows with the number of sites, not of objects.

#include "analysis/exact_lifetimes/trace_replay.h"
#include "analysis/model/selection.h"
#include "analysis/objects/allocation_sites.h"

namespace jitscope::analysis {

struct WasteSum {
  uint64_t count = 0;
  uint64_t bytes = 0;
  double byte_seconds = 0;

  void add(const Life& life);
};

// Some of the dead objects of a site.
struct WasteGroup {
  WasteSum sum;
  NumberMap<WasteSum> drops;  // See Waste::drops_of.
};

struct WasteSite {
  Site site;  // With the living too, and without its objects.
  WasteGroup dead;
  WasteGroup promoted;          // Those of them that died soon after their promotion.
  double old_byte_seconds = 0;  // Of those that died outside the nursery.
};

class Waste final : public LifeSink {
 public:
  // An object died soon if fewer than so many collections ran between its promotion and its death.
  static constexpr ptrdiff_t kSoon = 2;

  using Drop = std::pair<const std::vector<SitePlace>*, WasteSum>;

  Waste(const Selection& selection, Grouping grouping);

  void on_allocation(ProcessId process, const AllocationPoint& at) override;
  void on_life(const Profile& profile, const Life& life) override;

  // Those with an object in that group: most byte-seconds first.
  std::vector<const WasteSite*> ranked(WasteGroup WasteSite::*group) const;

  // Where its objects were last reachable, in the same order.
  std::vector<Drop> drops_of(const WasteGroup& group) const;

  const WasteSum& total() const { return total_; }
  const WasteSum& total_promoted() const { return total_promoted_; }

  // From the first allocation to the last.
  Nanos duration() const { return last_time_ - std::min(first_time_, last_time_); }

  // One that has selected objects, and none at all that was born in a nursery.
  std::optional<ProcessId> process_without_nursery() const;

 private:
  ObjectFilter filter_;
  SiteIndex index_;
  SiteIndex last_places_;
  std::vector<WasteSite> sites_;
  WasteSum total_;
  WasteSum total_promoted_;
  Nanos first_time_ = Life::kNever;
  Nanos last_time_ = 0;
  std::set<ProcessId> selected_;
  std::set<ProcessId> with_nursery_;
};

}  // namespace jitscope::analysis
