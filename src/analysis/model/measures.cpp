#include "analysis/model/measures.h"

#include <fmt/format.h>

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

void weigh_by(Profile& recording, const std::string& wanted) {
  constexpr size_t kFirstOfObjects = 2;
  std::vector<std::string> names = {"samples", recording.measure.name};
  for (const ObjectMeasure& measure : kObjectMeasures) {
    if (!recording.allocation_periods.empty()) {
      names.emplace_back(measure.name);
    } else if (wanted == measure.name) {
      throw Error("the recording has no allocations; record them with `jitscope record --allocs -- COMMAND`");
    }
  }
  const size_t index = choose_measure(names, wanted);
  if (index == 0) {
    recording.measure = {names[index], std::string(Measure::kCount)};
    for (Sample& sample : recording.samples) sample.weight = 1;
  }
  if (index < kFirstOfObjects) return;

  const ObjectMeasure& measure = kObjectMeasures[index - kFirstOfObjects];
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
