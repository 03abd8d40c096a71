#pragma once

// The two ways to make the runtime load the agent as a profiler.

#include <string>

namespace jitscope::dotnet {

// For a runtime that has not started. It gets an environment of its own, with the variables that name the
// profiler and with `more`, if that is not null. The program and its children keep theirs.
void load_profiler_at_start(const char* more);

// Whether the user has asked for a profiler too. Only one of them can be the runtime's main profiler.
bool has_users_profiler();

// Keeps samples out of the fault handler of a runtime that is running. Otherwise the preload does that.
void guard_fault_handler();

// For a runtime that is running. It asks through the process's own diagnostic port.
void load_profiler_now();

}  // namespace jitscope::dotnet
