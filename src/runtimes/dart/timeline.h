#pragma once

#include <string_view>
#include <vector>

namespace jitscope::dart {

// Has the VM send us its collections and deopts, unless the user has a timeline of their own.
// Returns whether the events will come.
bool add_timeline_flags(std::string_view version, std::vector<const char*>& flags);

}  // namespace jitscope::dart
