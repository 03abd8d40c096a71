#pragma once

// Makes a runtime that has not started load the agent as a profiler.

namespace jitscope::dotnet {

// The runtime gets an environment of its own, with the variables that name the
// profiler and with `more`, if that is not null. Hide them once it has started, and before the program runs.
void load_profiler_at_start(const char* more);
void hide_added_variables();

// Whether the user has asked for a profiler too. Only one of them can be the runtime's main profiler.
bool has_users_profiler();

}  // namespace jitscope::dotnet
