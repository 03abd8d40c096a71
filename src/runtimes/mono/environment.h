#pragma once

// Settings for Mono. Call these before it starts. Once it has, the program and its children see the
// environment that they were given.

#include <string>
#include <vector>

namespace jitscope::mono {

std::string variable_or_nothing(const char* name);

// The options that the user has given Mono. They win over the environment's settings.
std::vector<std::string> own_options();

// The user's own value comes first, unless `separator` is null.
void override_variable(const char* variable, const char* value, const char* separator);

// Makes Mono compile what it would take from precompiled images.
void turn_off_aot();

}  // namespace jitscope::mono
