#pragma once

// Reports the pauses of the VM's collector, which the timeline or the VM's log of collections tells of.

#include "dart/allocations/allocations.h"

namespace jitscope::dart {

// Call both on the collecting thread.
void begin_pause();
void end_pause(PauseEffect effect, const char* reason);

// For a VM whose timeline we cannot have. Call it before the VM starts. Returns whether pauses will come.
bool listen_to_gc_log();

}  // namespace jitscope::dart
