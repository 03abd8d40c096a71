#pragma once

// The thread that works for `jitscope record` in the program. It follows the recorder's orders, finds new
// threads and gives each its clock, and samples the waiting ones under --wall. It ends the recording when
// the recorder hangs up or dies.

#include "base/descriptor.h"
#include "capture/session/emitter.h"
#include "capture/transport/protocol.h"

namespace jitscope::capture {

// `socket` leads to the recorder. If `order` has a rate, every thread is being sampled when this returns.
// Returns an errno, or 0.
int start_control_thread(Descriptor socket, Emitter& emitter, const StartSampling& order);

}  // namespace jitscope::capture
