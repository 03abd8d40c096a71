#pragma once

// Node's loaders differ from version to version, and a hook in one shows in stack traces. But they all end in
// V8's functions that compile, so we stand in for those and pass on rewritten source.

#include "v8/engine.h"

namespace jitscope::v8 {

// If calls are wanted, traces what the current isolate loads from now on. `settings.evaluateApart` must run a
// script in a new context.
void trace_calls(NapiEnv* env, Handle settings, bool is_known_version);

}  // namespace jitscope::v8
