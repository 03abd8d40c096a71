#pragma once

// The values that the pprof and OTLP exports have in common.

#include <array>
#include <map>
#include <span>
#include <string>
#include <tuple>

#include "analysis/model/measures.h"

namespace jitscope::interop {

std::string unit_of_samples(const analysis::Profile& profile);
uint64_t sampling_period(const analysis::Profile& profile);

constexpr size_t kMostMeasures = analysis::kObjectMeasures.size() + analysis::kNativeMeasures.size();

// Each of the measures, by thread, stack and type.
using ObjectSums =
    std::map<std::tuple<analysis::ThreadId, analysis::StackId, uint32_t>, std::array<double, kMostMeasures>>;
ObjectSums sum_objects(const analysis::Profile& profile, std::span<const analysis::ObjectMeasure> measures);

}  // namespace jitscope::interop
