#pragma once

#include <string_view>
#include <vector>

namespace jitscope::dart {

// Adds the flags that make the VM's timeline report collections and deopts to us, unless the user already
// uses the timeline. Returns whether the events will come.
bool add_timeline_flags(std::string_view version, std::vector<const char*>& flags);

}  // namespace jitscope::dart
