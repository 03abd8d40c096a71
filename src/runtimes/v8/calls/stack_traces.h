#pragma once

// Keeps the columns in the program's stack traces as they would be without call hooks.

#include "v8/engine/engine.h"

namespace jitscope::v8 {

// Patches Node. Call it once, before any thread runs JavaScript.
bool prepare_to_repair_stack_traces();

// For the current isolate, between these two.
void repair_stack_traces(NapiEnv* env);
void stop_repairing_stack_traces();

}  // namespace jitscope::v8
