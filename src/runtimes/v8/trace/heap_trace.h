#pragma once

// Exact lifetimes on Node: traces the heap of the main thread.

#include <vector>

#include "v8/engine/engine.h"
#include "v8/engine/layout.h"
#include "v8/engine/quiet_flags.h"

namespace jitscope::v8 {

// Call it once, when V8 has started and has run no JavaScript. If a trace is wanted and possible, this
// patches V8 and returns the flags that must be turned off. It warns if a trace is not possible.
std::vector<Flag> prepare_heap_trace();

// The trace ends if the program turns one of those on again.
void keep_flags_off(std::vector<FlagValue> flags);

// Whether prepare_heap_trace() has succeeded. The trace then reports the process's allocations.
bool is_heap_traced();

// For each isolate, before the program's first script.
void start_heap_trace(Environment* node, NapiEnv* env, const Layout& layout);

// Ends the trace if it is that of the current isolate. What is reachable now counts as alive.
void finish_heap_trace();

}  // namespace jitscope::v8
