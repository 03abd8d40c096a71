#pragma once

// The quantities that can weigh the samples of a profile, such as allocated bytes. They have pprof's names.

#include <array>
#include <cmath>

#include "analysis/model/profile.h"

namespace jitscope::analysis {

struct ObjectMeasure {
  const char* name;
  std::string_view unit;
  bool is_of_living;
  bool is_native = false;

  double of(const Allocation& object) const {
    if (object.is_native != is_native) return 0;
    const bool counts = is_of_living ? object.is_followed && object.is_alive() : !object.is_carried;
    return !counts ? 0 : unit == Measure::kBytes ? object.bytes() : object.count();
  }
};

inline constexpr std::array<ObjectMeasure, 4> kObjectMeasures = {
    ObjectMeasure{"alloc_objects", Measure::kCount, false},
    ObjectMeasure{"alloc_space", Measure::kBytes, false},
    ObjectMeasure{"inuse_objects", Measure::kCount, true},
    ObjectMeasure{"inuse_space", Measure::kBytes, true}};

inline constexpr std::array<ObjectMeasure, 4> kNativeMeasures = {
    ObjectMeasure{"native_alloc_objects", Measure::kCount, false, true},
    ObjectMeasure{"native_alloc_space", Measure::kBytes, false, true},
    ObjectMeasure{"native_inuse_objects", Measure::kCount, true, true},
    ObjectMeasure{"native_inuse_space", Measure::kBytes, true, true}};

// Those of the two lists that the profile has, whether or not anything was sampled.
std::vector<ObjectMeasure> object_measures_of(const Profile& profile);

// Rounds a sequence of amounts. It carries each remainder to the next, so that the total is not biased.
class Rounder {
 public:
  uint64_t operator()(double amount) {
    const double whole = amount > 0 ? std::max(std::round(amount + carried_), 0.0) : 0;
    carried_ += amount - whole;
    return static_cast<uint64_t>(std::min(whole, 1e19));
  }

 private:
  double carried_ = 0;
};

// The index of the name that `wanted` gives, as a name or a number. Throws Error if there is none.
size_t choose_measure(std::span<const std::string> names, const std::string& wanted);

// Gives a recording the samples of another measure. It must have been loaded with its allocations.
void weigh_by(Profile& recording, const std::string& wanted);

// How many samples the profiler took.
uint64_t sample_count(const Profile& profile);

// What a sample adds to the variance of any sum of weights that it is in, if samples come as a Poisson
// process.
inline double variance_of(const Measure& measure, uint64_t weight) {
  const auto value = static_cast<double>(weight);
  return value * (measure.quantum > 0 ? measure.quantum : value);
}

}  // namespace jitscope::analysis
