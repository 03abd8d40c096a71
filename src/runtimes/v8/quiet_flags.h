#pragma once

#include <initializer_list>
#include <string>

namespace jitscope::v8 {

// Turns off flags that concern only optimised code. V8 rejects code caches that were made under other flags,
// and Node names its compile cache after them, so this leaves V8's hash of its flags as it was where it can.
void turn_off_quietly(std::initializer_list<std::string> flags);

}  // namespace jitscope::v8
