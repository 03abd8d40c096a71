#pragma once

// Times the turns of Node's event loop. A turn is what the loop does between two polls for events, so libuv's
// calls of epoll_pwait delimit it. libuv's own count of idle time says how long each poll waited.

#include "v8/engine/engine.h"

namespace jitscope::v8 {

// Call once for the process. Other threads may be running.
void listen_to_polls();

// For the calling thread. Call it with null before that environment is freed.
void time_loop_turns(NapiEnv* env);

}  // namespace jitscope::v8
