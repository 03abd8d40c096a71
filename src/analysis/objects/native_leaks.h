#pragma once

// The leak check for native blocks. Each process is judged by itself, by the rule in native_growth.h.

#include "analysis/objects/leaks.h"

namespace jitscope::analysis {

// The sites must include the carried blocks, whose frees make room for the later ones.
Leaks find_native_leaks(const Profile& profile, const std::vector<Site>& sites);

}  // namespace jitscope::analysis
