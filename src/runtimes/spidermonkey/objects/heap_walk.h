#pragma once

#include <js/TypeDecls.h>

#include "common/snapshot.h"

namespace jitscope::spidermonkey {

// Describes all that the context's roots and the globals of its realms reach.
void walk_heap(JSContext* engine, runtimes::Snapshot& snapshot);

}  // namespace jitscope::spidermonkey
