#pragma once

// Removes private data from a profile before it is shared.

#include <set>
#include <string>

#include "analysis/model/profile.h"

namespace jitscope::analysis {

// The files that the profile has managed code from.
std::set<std::string> code_files(const Profile& profile);

// Removes the program's input, and keeps the names from its code. Input means arguments wherever
// they appear, the content of data: URLs, and regular expressions that no source file has. Every id stays
// valid, and what was distinct stays so.
void redact(Profile& profile);

}  // namespace jitscope::analysis
