#pragma once

// The one thread that we add to the program. It follows the recorder's orders, finds new threads and gives
// each its clock, and samples the waiting ones under --wall.
//
// It has a descriptor table of its own, so our descriptors use none of the program's numbers, survive its
// closing all of them, and do not leak into its children. It ends when the recorder hangs up or dies.

#include "capture/emitter.h"
#include "capture/protocol.h"

namespace jitscope::capture {

// Connects to the recorder and hands over `memory`. Returns an errno, or 0 once that is done.
int start_control_thread(const Invitation& invitation, const Request& request, const Descriptor& memory,
                         Emitter& emitter);

}  // namespace jitscope::capture
