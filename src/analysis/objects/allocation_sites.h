#pragma once

// Groups sampled objects by site, and estimates the true count and bytes of each group. Each sample is
// weighted by the inverse of its sampling probability, which is unbiased for any mix of sizes and rates. A
// Site points into the profile.

#include <optional>
#include <unordered_map>
#include <vector>

#include "analysis/model/profile.h"

namespace jitscope::analysis {

// All but `function` keep types apart.
enum class Grouping { site, type, function, line, stack };

struct SitePlace {
  FunctionId function = 0;
  TextId file = 0;  // Both are 0 unless lines are told apart.
  uint32_t line = 0;

  auto operator<=>(const SitePlace&) const = default;  // NOLINT(modernize-use-nullptr)
};

struct Site {
  const ObjectType* type = nullptr;
  std::vector<SitePlace> places;  // Innermost first.
  std::vector<const Allocation*> objects;
  double count = 0;
  double bytes = 0;
  std::optional<double> young_share;  // Of the objects whose space is known.
};

// Numbers sites from 0, as they are first seen.
class SiteIndex {
 public:
  SiteIndex(Grouping grouping, bool by_type) : grouping_(grouping), by_type_(by_type) {}

  uint32_t number_of(const Profile& profile, uint32_t type, StackId stack);
  const std::vector<SitePlace>& places(uint32_t number) const { return keys_[number].second; }

  // With no objects yet.
  Site site(const Profile& profile, uint32_t number) const;

 private:
  Grouping grouping_;
  bool by_type_;
  Interner<std::pair<std::string_view, std::vector<SitePlace>>> keys_;
  std::vector<uint32_t> types_;                   // By number.
  std::unordered_map<uint64_t, uint32_t> known_;  // By type and stack.
};

// Most bytes first.
std::vector<Site> group_allocations(const Profile& profile, Grouping grouping);

// For find_leaks. The sites of native blocks include the carried ones.
std::vector<Site> group_for_leaks(const Profile& profile, Grouping grouping);

// Otherwise counts and bytes are estimates.
bool has_every_object(const Profile& profile);

// For how long any process took allocations.
Nanos allocation_time(const Profile& profile);

}  // namespace jitscope::analysis
