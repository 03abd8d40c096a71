#pragma once

// Requests to a running runtime, through the socket on which this process listens for diagnostic tools.

#include <string>

namespace jitscope::dotnet {

// Returns once the agent has been loaded as a profiler, or refused.
void load_profiler_now();

// A trace in the nettrace format with the rundown, which lists the code of all methods. A profiler's own
// sessions have none. Empty on failure.
std::string request_rundown();

}  // namespace jitscope::dotnet
