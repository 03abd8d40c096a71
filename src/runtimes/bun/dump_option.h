#pragma once

// Turns on JavaScriptCore's jitdump. Bun takes the engine's options only from its environment, where the
// program and its children would see one. So the option takes the place of another variable, and only from
// the engine's first step until the engine has read it.

#include <string>

#include "common/executable.h"

namespace jitscope::bun {

// Call it before main(). Returns why it cannot work, or "".
std::string ask_for_jitdump(const runtimes::Executable& executable);

// Puts the variable back and warns, if the engine has gone past its options without reading ours.
void stop_asking();

}  // namespace jitscope::bun
