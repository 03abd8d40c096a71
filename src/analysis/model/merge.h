#pragma once

// Merges the profiles of unrelated files into one.

#include "analysis/model/profile.h"

namespace jitscope::analysis {

// One profile with the processes of all. Those that say when they began keep their distance in time, and the
// others start at 0. Throws Error if their samples measure different things.
Profile merge(std::vector<Profile> profiles);

}  // namespace jitscope::analysis
