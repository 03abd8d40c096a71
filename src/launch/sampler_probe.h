#pragma once

#include <string>

namespace jitscope::launch {

// Why perf_event_open cannot be used here, with the remedy; or "".
std::string perf_event_refusal();

}  // namespace jitscope::launch
