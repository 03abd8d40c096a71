#pragma once

// The native functions that rewritten JavaScript calls to report its entries and exits.

#include "v8/engine/engine.h"

namespace jitscope::v8 {

// An object with the functions `enter`, `reenter` and `leave`. On a V8 that we know, optimized code calls
// them directly; on any other they go through N-API, which is slower.
Handle make_call_hooks(NapiEnv* env, bool is_known_version);

// Adds the thread's counters to those hooks, if calls are only counted. Returns how many it added.
uint32_t add_call_counters(NapiEnv* env, Handle hooks);

// Call before that environment is freed.
void forget_call_hooks();

}  // namespace jitscope::v8
