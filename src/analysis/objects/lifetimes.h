#pragma once

// Summarises the lifetimes of sampled objects. A lifetime ends at the collection that freed the object.

#include <array>
#include <optional>
#include <span>

#include "analysis/model/profile.h"

namespace jitscope::analysis {

constexpr std::array kLifetimePercentiles = {50, 90, 99};

// Null where the estimate does not reach that share, and if most objects are alive.
using Percentiles = std::array<std::optional<uint64_t>, kLifetimePercentiles.size()>;

struct WeightedLength {
  uint64_t length;
  bool is_open;  // It has lasted at least that long.
  double weight;
};

// Kaplan-Meier estimates. It sorts `lives`.
Percentiles percentiles_of(std::vector<WeightedLength>& lives);

struct Lifetimes {
  double died_young = 0;
  double died_old = 0;  // Promoted first, or born outside the nursery.
  double promoted = 0;
  double alive = 0;
  double alive_bytes = 0;
  Percentiles time;
  Percentiles collections;
};

// Leaves out the objects whose deaths the runtime did not report. If there were any, it returns a warning.
std::optional<std::string> drop_unfollowed(Profile& profile);

// Both count up to the object's death, or to the end of the recording if it is alive.
Nanos age_of(const Profile& profile, const Allocation& object);
uint32_t collections_survived(const Profile& profile, const Allocation& object);

// An object that is alive at the end counts as living at least to its age.
Lifetimes summarize_lifetimes(const Profile& profile, std::span<const Allocation* const> objects);

}  // namespace jitscope::analysis
