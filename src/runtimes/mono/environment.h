#pragma once

// Configures Mono through environment variables. Call these before Mono starts. Once it has started, the
// variables are restored, so the program and its children see the environment that they were given.

#include <string>
#include <vector>

namespace jitscope::mono {

std::string variable_or_nothing(const char* name);

// The options that the user has given Mono. They win over the environment's settings.
std::vector<std::string> own_options();

// Appends `value` to the user's value after `separator`. With a null separator it replaces the user's value.
void override_variable(const char* variable, const char* value, const char* separator);

// Makes Mono compile what it would take from precompiled images.
void turn_off_aot();

}  // namespace jitscope::mono
