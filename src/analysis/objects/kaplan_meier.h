#pragma once

// The Kaplan-Meier estimator of survival, for both the terminal reports and the page.
//
// The page estimates again for each range and set of threads that the user picks, so it needs this code in
// JavaScript. viewer/shared_code.cmake makes a module of this file by dropping the types. Use only `double`,
// `bool` and `auto`, range-based loops, `if`, operators and std::max here.
//
// A life has a `length`, a `weight` and `is_open`. An open life is censored: it lasted at least that long.

#include <algorithm>

namespace jitscope::analysis {

// The order that estimate_survival needs. Among lives of one length, deaths come first.
inline bool ends_before(const auto& a, const auto& b) {
  return a.length < b.length || (a.length == b.length && !a.is_open && b.is_open);
}

// Calls on_death(life, surviving) for each life that is not open, with the share that lives on after it.
inline void estimate_survival(const auto& sorted_lives, const auto& on_death) {
  double at_risk = 0;
  for (const auto& life : sorted_lives) at_risk += life.weight;
  double surviving = 1;
  for (const auto& life : sorted_lives) {
    if (!life.is_open) {
      surviving *= 1 - life.weight / std::max(at_risk, life.weight);
      on_death(life, surviving);
    }
    at_risk -= life.weight;
  }
}

// While most objects are alive, a few old deaths would decide the percentiles, so there are none.
inline bool has_percentiles(double alive, double all) { return 2 * alive <= all; }

// Whether `percent` of the objects have died, allowing for rounding in `surviving`.
inline bool has_reached_percentile(double surviving, double percent) {
  return surviving <= 1 - percent / 100 + 1e-9;
}

}  // namespace jitscope::analysis
