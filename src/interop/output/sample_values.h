#pragma once

// The values that the pprof and OTLP exports have in common.

#include <array>
#include <map>
#include <string>
#include <tuple>

#include "analysis/model/measures.h"

namespace jitscope::interop {

std::string unit_of_samples(const analysis::Profile& profile);
uint64_t sampling_period(const analysis::Profile& profile);

// Each of kObjectMeasures, by thread, stack and type.
using ObjectSums = std::map<std::tuple<analysis::ThreadId, analysis::StackId, uint32_t>,
                            std::array<double, analysis::kObjectMeasures.size()>>;
ObjectSums sum_objects(const analysis::Profile& profile);

}  // namespace jitscope::interop
