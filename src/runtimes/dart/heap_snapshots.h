#pragma once

// Gives the recorder the VM's own snapshots of the main isolate's group.

namespace jitscope::dart {

// Call it before the VM starts.
void offer_snapshots();

// For the main isolate's thread, as that isolate shuts down.
void before_main_ends();

// Whether the calling thread is in an isolate of our own, which the embedder knows nothing of.
bool is_snapshot_thread();

}  // namespace jitscope::dart
