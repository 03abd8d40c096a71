#pragma once

// Applies source maps from disk to an imported V8 profile.

#include "analysis/model/profile.h"

namespace jitscope::interop {

// Shows the scripts of an imported V8 profile as their sources, where they are on disk and name a source map.
// A map that cannot be used gives a warning.
void apply_source_maps(analysis::Profile& profile);

}  // namespace jitscope::interop
