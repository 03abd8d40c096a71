#pragma once

// A session with the right keywords makes the runtime collect, and then list its objects and roots.

#include "dotnet/clr/event_pipe.h"

namespace jitscope::dotnet {

void offer_snapshots();
void on_heap_event(Event event);

// Call it at the end of each collection that has stopped the program throughout.
void end_heap_walk(bool is_full);

// Takes it, if it is wanted, and waits for any other. The runtime tells a profiler of its end only after it
// has closed its sessions, so this must come earlier.
void snapshot_at_exit();

}  // namespace jitscope::dotnet
