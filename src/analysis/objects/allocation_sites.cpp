#include "analysis/objects/allocation_sites.h"

#include <algorithm>

#include "analysis/objects/native_blocks.h"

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

std::vector<Site> group(const Profile& profile, Grouping grouping, bool with_carried) {
  std::vector<Site> sites;
  SiteIndex index(grouping, grouping != Grouping::function);
  for_each_object(profile, [&](const Allocation& object) {
    if (object.is_carried && !with_carried) return;
    const uint32_t number = index.number_of(
        profile, object.type, grouping == Grouping::stack ? object.stack : site_of(profile, object));
    if (number == sites.size()) sites.push_back(index.site(profile, number));
    sites[number].objects.push_back(&object);
  });
  for (Site& site : sites) add_up(site);
  std::stable_sort(sites.begin(), sites.end(),
                   [](const Site& a, const Site& b) { return a.bytes > b.bytes; });
  return sites;
}

}  // namespace

uint32_t SiteIndex::number_of(const Profile& profile, uint32_t type, StackId stack) {
  const auto [entry, is_new] = known_.try_emplace(uint64_t{type} << 32 | stack);
  if (is_new) {
    entry->second = keys_.intern(
        {by_type_ ? profile.types[type].name : std::string_view(), places_of(profile, stack, grouping_)});
    if (entry->second == types_.size()) types_.push_back(type);
  }
  return entry->second;
}

Site SiteIndex::site(const Profile& profile, uint32_t number) const {
  return {by_type_ ? &profile.types[types_[number]] : nullptr, places(number)};
}

std::vector<Site> group_allocations(const Profile& profile, Grouping grouping) {
  return group(profile, grouping, false);
}

std::vector<Site> group_for_leaks(const Profile& profile, Grouping grouping) {
  return group(profile, grouping, shows_native(profile));
}

// A runtime that cannot follow the rate that was asked for uses one of its own.
bool has_every_object(const Profile& profile) {
  return (profile.allocation_periods.empty() || profile.allocation_periods.front().interval == 0) &&
         std::ranges::all_of(profile.allocations,
                             [](const Allocation& object) { return object.probability == 1; });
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
