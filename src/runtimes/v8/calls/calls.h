#pragma once

// Node's loaders differ from version to version, and a hook in one shows in stack traces. But they all end in
// V8's functions that compile, so we stand in for those and pass on rewritten source.

#include "v8/engine/engine.h"

namespace jitscope::v8 {

// Patches V8 if calls are wanted. Call it once, before any thread runs JavaScript.
void prepare_to_trace_calls();

// Traces what the current isolate loads between these two.
void trace_calls(NapiEnv* env, bool is_known_version);
void stop_tracing_calls();

}  // namespace jitscope::v8
