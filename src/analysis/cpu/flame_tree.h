#pragma once

// Computes the boxes of a flame graph from samples or traced calls. Drawing is left to the caller.

#include "analysis/cpu/comparison.h"

namespace jitscope::analysis {

struct FlameBox {
  uint32_t parent = 0;
  FunctionId function = 0;
  std::string_view tier;  // That of its heaviest stack.
  double width = 0;
  Change change;  // `after` is its own amount. The rest is for compare_flames to fill.
};

// The first box is the root, which is no function. A parent comes before its children.
using FlameTree = std::vector<FlameBox>;

FlameTree flames_of_samples(const Profile& profile);

// The tree of `calls --tree`. A box is as wide as its time, and its amount is the number of its calls.
FlameTree flames_of_calls(const Profile& profile);

// Returns the tree of the last run. Each box has the change of its path, from the old runs to the new ones.
FlameTree compare_flames(std::vector<FlameTree> runs, size_t old_runs, const FunctionMatcher& matcher);

}  // namespace jitscope::analysis
