#pragma once

// Reduces a command line to the part that is safe to share: the program and its script.

#include <set>
#include <string>
#include <vector>

namespace jitscope::analysis {

// Stands for whatever is left out.
constexpr const char* kLeftOut = "…";

// The program, its script if there is evidence of one, and kLeftOut if the command has more. `code_files` are
// those that the recording has code from.
std::vector<std::string> public_command(const std::vector<std::string>& words,
                                        const std::set<std::string>& code_files);

}  // namespace jitscope::analysis
