#pragma once

// Says how far a profile can be trusted: whether it is complete, what was lost, and what to warn about.

#include <string>
#include <vector>

#include "analysis/model/profile.h"

namespace jitscope::analysis {

bool is_complete(const Process& process);

// False if the file or any process's stream was cut.
bool is_complete(const Profile& profile);

// Such as "exited", "exited with status 2" or "killed by SIGSEGV".
std::string describe_ending(const Process& process);

// Summed over the processes.
std::vector<format::Counter> total_counters(const Profile& profile);

// Everything that a reader of the numbers should know, most serious first.
std::vector<std::string> all_warnings(const Profile& profile);

}  // namespace jitscope::analysis
