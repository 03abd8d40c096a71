#pragma once

// Traces calls on Node. We patch V8's compile functions, and pass them source text with hooks in it. A hook
// in Node's loaders would show in stack traces, and the loaders differ between versions.

#include "v8/engine/engine.h"

namespace jitscope::v8 {

// Patches V8 if calls are wanted. Call it once, before any thread runs JavaScript.
void prepare_to_trace_calls();

// Traces what the current isolate loads between these two.
void trace_calls(NapiEnv* env, bool is_known_version);
void stop_tracing_calls();

}  // namespace jitscope::v8
