#pragma once

#include <jitscope/jitscope.h>

namespace jitscope::spidermonkey {

// The stack hook, which runs in a signal handler. It merges the engine's two lists of frames. One has the
// generated code. The other, the profiling stack, has the interpreter's frames and labels for the engine's
// own work.
void name_stack(jitscope_stack* stack);

}  // namespace jitscope::spidermonkey
