#pragma once

// The thread that runs in the program under `jitscope record`. It runs the sampling loop, and receives the
// recorder's messages. It ends the recording when the recorder closes the socket or dies.

#include "base/descriptor.h"
#include "capture/session/emitter.h"
#include "capture/transport/protocol.h"

namespace jitscope::capture {

// `socket` leads to the recorder. If `order` has a rate, every thread is being sampled when this returns.
// The thread calls `on_end`, if there is one, once it has finished with the emitter. Returns an errno, or 0.
int start_control_thread(Descriptor socket, Emitter& emitter, const StartSampling& order, void (*on_end)());

}  // namespace jitscope::capture
