#include "analysis/model/measures.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/cpu/hot_spots.h"
#include "base/error.h"

namespace jitscope::analysis {

size_t choose_measure(std::span<const std::string> names, const std::string& wanted) {
  for (size_t i = 0; i < names.size(); ++i) {
    if (wanted == names[i] || wanted == std::to_string(i) || wanted == "inuse_" + names[i]) return i;
  }
  throw Error(fmt::format("--sample-index {} is not in this file; it has, from 0: {}", wanted,
                          fmt::join(names, ", ")));
}

std::vector<ObjectMeasure> object_measures_of(const Profile& profile) {
  std::vector<ObjectMeasure> measures;
  for (const auto& kind : {kObjectMeasures, kNativeMeasures}) {
    if (std::ranges::count(profile.allocation_periods, kind[0].is_native, &AllocationPeriod::is_native) > 0)
      measures.insert(measures.end(), kind.begin(), kind.end());
  }
  return measures;
}

void weigh_by(Profile& recording, const std::string& wanted) {
  constexpr size_t kFirstOfObjects = 2;
  std::vector<std::string> names = {"samples", recording.measure.name};
  const std::vector<ObjectMeasure> measures = object_measures_of(recording);
  for (const ObjectMeasure& measure : measures) names.emplace_back(measure.name);
  const auto is_wanted = [&](const ObjectMeasure& measure) { return wanted == measure.name; };
  if (std::ranges::none_of(measures, is_wanted)) {
    if (std::ranges::any_of(kObjectMeasures, is_wanted))
      throw Error("the recording has no allocations; record them with `jitscope record --allocs -- COMMAND`");
    if (std::ranges::any_of(kNativeMeasures, is_wanted))
      throw Error(
          "the recording has no native allocations; record them with `jitscope record --native-allocs -- "
          "COMMAND`");
  }
  const size_t index = choose_measure(names, wanted);
  if (index == 0) {
    recording.measure = {names[index], std::string(Measure::kCount)};
    for (Sample& sample : recording.samples) sample.weight = 1;
  }
  if (index < kFirstOfObjects) return;

  const ObjectMeasure& measure = measures[index - kFirstOfObjects];
  recording.measure = {measure.name, std::string(measure.unit)};
  recording.samples.clear();
  recording.quality = {};
  Rounder round;
  for_each_object(recording, [&](const Allocation& object) {
    if (const uint64_t weight = round(measure.of(object)))
      recording.samples.push_back(
          Sample{object.time, weight, object.stack, object.thread, Activity::running});
  });
}

uint64_t sample_count(const Profile& profile) {
  const double quantum = profile.measure.quantum;
  return quantum > 0 ? Rounder()(static_cast<double>(total_time(profile)) / quantum) : profile.samples.size();
}

}  // namespace jitscope::analysis
