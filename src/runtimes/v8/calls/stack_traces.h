#pragma once

// Keeps the columns in the program's stack traces as they would be without call hooks.

#include "v8/engine/engine.h"

namespace jitscope::v8 {

// Patches Node. Call it once, before any thread runs JavaScript.
bool prepare_to_repair_stack_traces();

// For the calling thread. Call it with null before that environment is freed.
void repair_stack_traces(NapiEnv* env);

// Gives a context the function that repairs its stack traces. Returns false if V8 throws.
bool add_repairer(NapiEnv* env, Handle context);

// That function, or null.
Handle repairer_of(NapiEnv* env, Handle context);

}  // namespace jitscope::v8
