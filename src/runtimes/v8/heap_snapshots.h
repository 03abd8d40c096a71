#pragma once

#include "v8/engine.h"

namespace jitscope::v8 {

// Lets the recorder have V8's own snapshots of the current isolate. If it wants one at exit,
// `settings.atExit` becomes the function that takes it.
void offer_snapshots(NapiEnv* env, Handle settings, bool is_secondary);

}  // namespace jitscope::v8
