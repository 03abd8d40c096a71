#pragma once

#include <set>
#include <string>

#include "analysis/model/profile.h"

namespace jitscope::analysis {

// The files that the profile has managed code from.
std::set<std::string> code_files(const Profile& profile);

// Takes out of a profile what the program was given, as against what its author wrote: arguments wherever
// they show, the content of data: URLs, and regular expressions that no source file has. Every id stays
// valid, and what was distinct stays so.
void redact(Profile& profile);

}  // namespace jitscope::analysis
