#pragma once

// Turns Mono's events for code, collections and threads into calls of the C API.

#include <mono/metadata/profiler.h>

namespace jitscope::mono {

// Tells the library about Mono's own binary.
void describe_runtime();

// Sets the callbacks of `handle`, or clears them. `on_done` gets each method that is compiled or loaded. It
// also comes for code that is not new, and under several names.
void listen_to_events(MonoProfilerHandle handle, bool is_on, MonoProfilerJitDoneCallback on_done);

}  // namespace jitscope::mono
