#pragma once

namespace jitscope::mono {

// Lets the recorder have heap snapshots, each of which forces a full collection. Call it before Mono starts.
void offer_snapshots();

}  // namespace jitscope::mono
