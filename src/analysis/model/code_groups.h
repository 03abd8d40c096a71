#pragma once

// Names the file or the package that a function belongs to. It goes by the path alone, so a recording gives
// the same groups on any machine.

#include "analysis/model/profile.h"

namespace jitscope::analysis {

enum class GroupBy { function, file, package };

// A Function that stands for the whole group. It has no line, and a package has no file.
Function group_of(const Function& function, GroupBy by);

// Puts each frame's group in the place of its function.
void replace_functions_by_groups(Profile& profile, GroupBy by);

}  // namespace jitscope::analysis
