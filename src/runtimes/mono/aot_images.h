#pragma once

// Code that Mono has loaded from an image compiled ahead of time.
//
// Mono reports such a method when it first resolves a call to it. But a method that needs no set-up is called
// directly and never reported, so the calls in each reported one are followed to find the rest.

#include <mono/metadata/appdomain.h>

namespace jitscope::mono {

// Does nothing for code that is not in an image, or is announced already.
void announce_if_precompiled(MonoJitInfo* info);

}  // namespace jitscope::mono
