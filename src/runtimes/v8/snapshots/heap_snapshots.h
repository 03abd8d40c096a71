#pragma once

// Passes V8's own heap snapshots to the recorder, on request and at exit.

#include "v8/engine/engine.h"

namespace jitscope::v8 {

// Starts serving requests for the current isolate. For `follows_scopes`, see module_scopes.h.
void offer_snapshots(NapiEnv* env, Environment* node, bool is_secondary, bool follows_scopes);

// Call before Node frees the environment. It takes the last snapshot, if one is wanted.
void end_snapshots();

// Stops serving requests in an isolate that lives on.
void withdraw_snapshots();

}  // namespace jitscope::v8
