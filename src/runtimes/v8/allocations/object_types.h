#pragma once

// Names the type of an object in V8's heap. That is its constructor or, for an internal object, a word in
// parentheses.

#include <cstdint>

#include "v8/engine/engine.h"

namespace jitscope::v8 {

// Whether the engine's debug constants tell its types apart.
bool has_object_types();

// Returns false if a call with `may_call_engine` would give a better name.
bool report_type(NapiEnv* env, uint64_t id, Handle handle, bool may_call_engine);

}  // namespace jitscope::v8
