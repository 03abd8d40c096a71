#pragma once

#include <cstdint>
#include <string>

namespace jitscope::recorder {

// Why perf_event_open cannot be used here, with the remedy; or "".
std::string perf_event_refusal();

// How many seccomp filters we have, if they let a thread survive the calls of capture::OwnScheduling; or 0.
uint32_t filters_that_tolerate_scheduling();

}  // namespace jitscope::recorder
