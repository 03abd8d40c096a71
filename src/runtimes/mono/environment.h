#pragma once

// Settings for Mono. Call these before it starts. Once it has, the program and its children see the
// environment that they were given.

namespace jitscope::mono {

// The user's own value comes first, unless `separator` is null.
void override_variable(const char* variable, const char* value, const char* separator);

// Makes Mono compile what it would take from precompiled images.
void turn_off_aot();

}  // namespace jitscope::mono
