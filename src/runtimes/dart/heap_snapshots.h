#pragma once

// Gives the recorder the VM's own snapshots of the main isolate's group.

#include "dart/engine/vm.h"
#include "dart/engine/vm_symbols.h"

namespace jitscope::dart {

// Call it before the VM starts.
void offer_snapshots();

// For the main isolate's thread, as that isolate shuts down.
void before_main_ends();

// Whether the calling thread is in an isolate of our own, which the embedder knows nothing of.
bool is_snapshot_thread();

// The parts of offer_snapshots(), for an attach. The first patches the VM, and returns whether it can make
// snapshots.
bool prepare_snapshots(const VmSymbols& symbols);
void warn_of_no_snapshots();
void take_snapshot_of(IsolateGroup* group);  // On a thread that is in no isolate.
void take_snapshot_at_exit();                // In an isolate, if one is wanted.

}  // namespace jitscope::dart
