#pragma once

#include <js/TypeDecls.h>

#include "common/snapshot.h"

namespace jitscope::spidermonkey {

// Writes into the snapshot every object that is reachable from the context's roots or its realms' globals.
// Call it on the context's thread.
void walk_heap(JSContext* engine, runtimes::Snapshot& snapshot);

}  // namespace jitscope::spidermonkey
