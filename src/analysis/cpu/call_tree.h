#pragma once

// Builds the top-down call tree of a profile's samples, and the bottom-up tree of a function's callers.

#include <vector>

#include "analysis/model/profile.h"

namespace jitscope::analysis {

struct TreeNode {
  FunctionId function = 0;
  uint32_t depth = 0;
  Nanos self = 0;  // As in HotSpot. Among callers, it is the time of the paths that end here.
  Nanos total = 0;
  Nanos own = 0;  // As in HotSpot. Callers have none.
};

enum class TreeFrames { all, managed };

// Both trees are in depth-first order, with the largest child first.

// With TreeFrames::managed, the time in other frames is in the total of the managed one above them.
std::vector<TreeNode> call_tree(const Profile& profile, TreeFrames frames);

struct TreeLimit {
  size_t rows = SIZE_MAX;
  bool keeps_largest = false;  // And not the first.
};

struct CallerTree {
  std::vector<TreeNode> rows;
  bool is_cut = false;
};

// The functions in `roots`, which is indexed by FunctionId, with their callers as children. A stack counts
// once, from its innermost match. The whole tree can grow with the square of the stacks' depth, so only the
// rows within `limit` are worked out.
CallerTree caller_tree(const Profile& profile, const std::vector<bool>& roots, TreeFrames frames,
                       TreeLimit limit = {});

}  // namespace jitscope::analysis
