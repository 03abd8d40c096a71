#pragma once

#include <string_view>
#include <vector>

namespace jitscope::dart {

// Makes the VM report collections and deopts to us, and warns of what it will not report. That takes flags
// for its timeline, if it has one and the user leaves it to us. Returns whether collections will come.
bool ask_for_events(std::string_view version, std::vector<const char*>& flags);

}  // namespace jitscope::dart
