#pragma once

// Takes the call hooks out of the line of source that V8 gives for an error. Node prints that line for an
// uncaught error, puts it into the `stack` of an error from node:vm, and quotes it in the message of assert.

#include "v8/engine/engine.h"

namespace jitscope::v8 {

// Patches V8. Call it once, before any thread runs JavaScript.
bool prepare_to_repair_error_lines();

// For the calling thread. Call it with null before that environment is freed.
void repair_error_lines(NapiEnv* env);

}  // namespace jitscope::v8
