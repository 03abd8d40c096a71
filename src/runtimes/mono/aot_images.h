#pragma once

// Announces the methods that Mono loads from images compiled ahead of time. Any thread may use this.
//
// Mono reports such a method when it first resolves a call to it. But a method that needs no set-up is called
// directly and never reported. We find those by following the direct calls in each reported method.

#include <mono/metadata/appdomain.h>

namespace jitscope::mono {

// Returns false for code that is not in an image. It announces each method once.
bool announce_if_precompiled(MonoJitInfo* info);

// For a new recording, in which each method must be announced again.
void forget_precompiled_methods();

}  // namespace jitscope::mono
