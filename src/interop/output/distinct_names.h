#pragma once

// Gives functions unique names for export.

#include <string>
#include <vector>

#include "analysis/model/profile.h"

namespace jitscope::interop {

// For tools that tell functions apart by name alone: a name for each FunctionId that no other has. Where
// several share one, they get as much of their place as it takes, as in "step app.js:12" or
// "(anonymous) lib/index.js:1:870".
std::vector<std::string> distinct_names(const analysis::Profile& profile);

}  // namespace jitscope::interop
