#pragma once

#include <string>

namespace jitscope::mono {

// What the user has chosen that rules tracing out, or "".
std::string conflicting_setting();

// Sets Mono up for tracing. Call it before Mono starts.
void apply_trace_settings();

}  // namespace jitscope::mono
