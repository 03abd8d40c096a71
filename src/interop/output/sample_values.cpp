#include "interop/output/sample_values.h"

namespace jitscope::interop {

std::string unit_of_samples(const analysis::Profile& profile) {
  const analysis::Measure& measure = profile.measure;
  return measure.is_time() ? "nanoseconds" : measure.scale > 1 ? "millionths" : measure.unit;
}

uint64_t sampling_period(const analysis::Profile& profile) {
  const uint32_t hz = profile.measure.is_time() ? profile.session.hz : 0;
  return hz > 0 ? kSecond / hz : analysis::Rounder()(profile.measure.quantum);
}

ObjectSums sum_objects(const analysis::Profile& profile, std::span<const analysis::ObjectMeasure> measures) {
  ObjectSums groups;
  for_each_object(profile, [&](const analysis::Allocation& object) {
    auto& sums = groups[{object.thread, object.stack, object.type}];
    for (size_t i = 0; i < measures.size(); ++i) sums[i] += measures[i].of(object);
  });
  return groups;
}

}  // namespace jitscope::interop
