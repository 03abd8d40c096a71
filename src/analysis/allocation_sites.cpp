#include "analysis/allocation_sites.h"

#include <algorithm>
#include <unordered_map>

namespace jitscope::analysis {
namespace {

std::vector<SitePlace> places_of(const Profile& profile, StackId stack, Grouping grouping) {
  if (grouping == Grouping::type) return {};
  const Frame& leaf = profile.frames[profile.stacks[stack].frame];
  if (grouping == Grouping::site || grouping == Grouping::function) return {{leaf.function}};
  std::vector<SitePlace> places;
  const bool is_managed = profile.is_managed(profile.stacks[stack].frame);
  for (; stack != kEmptyStack; stack = profile.stacks[stack].parent) {
    const FrameId id = profile.stacks[stack].frame;
    const Frame& frame = profile.frames[id];
    if (!is_managed || profile.is_managed(id)) places.push_back({frame.function, frame.file, frame.line});
    if (grouping == Grouping::line) break;
  }
  return places;
}

void add_up(Site& site) {
  double young = 0;
  double known = 0;
  for (const Allocation* object : site.objects) {
    site.count += object->count();
    site.bytes += object->bytes();
    if (object->space != Space::unknown) known += object->count();
    if (object->space == Space::young) young += object->count();
  }
  if (known > 0) site.young_share = young / known;
}

}  // namespace

std::vector<Site> group_allocations(const Profile& profile, Grouping grouping) {
  std::vector<Site> sites;
  Interner<std::pair<std::string_view, std::vector<SitePlace>>> keys;
  std::unordered_map<uint64_t, uint32_t> known;  // By type and stack.
  for (const Allocation& object : profile.allocations) {
    const auto [entry, is_new] = known.try_emplace(uint64_t{object.type} << 32 | object.stack);
    if (is_new) {
      const ObjectType* type = grouping != Grouping::function ? &profile.types[object.type] : nullptr;
      entry->second = keys.intern(
          {type != nullptr ? type->name : std::string_view(), places_of(profile, object.stack, grouping)});
      if (entry->second == sites.size()) sites.push_back({type, keys[entry->second].second});
    }
    sites[entry->second].objects.push_back(&object);
  }
  for (Site& site : sites) add_up(site);
  std::stable_sort(sites.begin(), sites.end(),
                   [](const Site& a, const Site& b) { return a.bytes > b.bytes; });
  return sites;
}

Nanos allocation_time(const Profile& profile) {
  std::vector<AllocationPeriod> periods = profile.allocation_periods;
  std::sort(periods.begin(), periods.end(), [](const auto& a, const auto& b) { return a.from < b.from; });
  Nanos total = 0;
  Nanos covered = 0;
  for (const AllocationPeriod& period : periods) {
    total += period.to - std::min(period.to, std::max(period.from, covered));
    covered = std::max(covered, period.to);
  }
  return total;
}

}  // namespace jitscope::analysis
