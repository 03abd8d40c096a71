#pragma once

#include "mono/root_sources.h"

namespace jitscope::mono {

// Lets the recorder have heap snapshots, each of which forces a full collection. Call it before Mono starts.
void offer_snapshots();

// The same after an attach, where the registration of roots has been missed. The first call makes a profiler.
// Each snapshot asks `find_roots` for the purposes of the roots.
void prepare_late_snapshots(RootSources::Ranges (*find_roots)());
void offer_late_snapshots(bool is_on);

}  // namespace jitscope::mono
