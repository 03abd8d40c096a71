#pragma once

#include <jitscope/jitscope.h>

namespace jitscope::spidermonkey {

// Merges the engine's two lists of frames: that of generated code, and the profiling stack, which has the
// interpreter's frames and labels for the engine's own work.
void name_stack(jitscope_stack* stack);

}  // namespace jitscope::spidermonkey
