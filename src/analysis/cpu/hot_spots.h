#pragma once

// Computes flat profiles: self and total time by function or by line. The rows borrow text from the profile.

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "analysis/cpu/attribution.h"

namespace jitscope::analysis {

struct HotSpot {
  FunctionId function = 0;
  std::string_view file;  // The function's, or the line's.
  uint32_t line = 0;
  Nanos self = 0;   // It was the innermost frame.
  Nanos own = 0;    // It was the owner; see Attribution.
  Nanos total = 0;  // It was on the stack, however many times.
};

enum class Granularity { function, line };

// By self time, then total time. Tiers of one function share a row.
std::vector<HotSpot> hot_spots(const Profile& profile, const Attribution& attribution,
                               Granularity granularity);

// For each of `rows`, the time during which any of its frames was on the stack.
std::vector<Nanos> inclusive_times(const Profile& profile, std::span<const uint32_t> row_of_frame,
                                   size_t rows);

Nanos total_time(const Profile& profile);

// Adds up samples that differ only in time and weight, for a report that would go through them many times.
void condense_samples(Profile& profile);

template <class Key>
using Shares = std::vector<std::pair<Key, Nanos>>;

// The time of each distinct key_of(sample), largest first.
template <class KeyOf>
auto time_by(const Profile& profile, KeyOf key_of) {
  using Key = decltype(key_of(Sample()));
  std::map<Key, Nanos> totals;
  for (const Sample& sample : profile.samples) totals[key_of(sample)] += sample.weight;
  Shares<Key> shares(totals.begin(), totals.end());
  std::stable_sort(shares.begin(), shares.end(),
                   [](const auto& a, const auto& b) { return a.second > b.second; });
  return shares;
}

// Time that the runtime has an explanation for.
struct Finding {
  std::string_view advice;
  Nanos time = 0;
  std::vector<HotSpot> lines;  // Where it comes from, by own time.
};

// Largest first.
std::vector<Finding> findings(const Profile& profile, const Attribution& attribution);

}  // namespace jitscope::analysis
