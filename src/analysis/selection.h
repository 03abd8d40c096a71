#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/profile.h"

namespace jitscope::analysis {

// The part of a profile that the user asked about.
struct Selection {
  std::optional<uint32_t> pid;
  std::string thread;  // A tid, a name, or the first word of a name.
  Nanos from = 0;
  Nanos to = UINT64_MAX;
  std::string focus;  // Keeps the stacks, loads, deopts and calls that have a function that this matches.
  std::string type;   // Keeps the objects whose type this matches.
};

// Drops the samples and events outside the selection. Throws Error if it names a process or a thread that
// is not there.
void narrow(Profile& profile, const Selection& selection);

// By FunctionId: whether the regular expression is found in the name.
std::vector<bool> match_functions(const Profile& profile, const std::string& pattern);

// Why `pattern` is not a regular expression, or "".
std::string pattern_error(const std::string& pattern);

}  // namespace jitscope::analysis
