#pragma once

// The settings that Mono needs for heap tracing.

#include <string>

namespace jitscope::mono {

// Describes a setting of the user's that rules tracing out, or returns "".
std::string conflicting_setting();

// Sets Mono up for tracing. Call it before Mono starts.
void apply_trace_settings();

}  // namespace jitscope::mono
