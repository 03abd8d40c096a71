#pragma once

// Cuts the dominator tree down to a number of rows that a page can hold. The rows are those of
// largest_retainers(), and smaller and deeper ones. What is left out is counted exactly.

#include <vector>

#include "analysis/heap/retaining_paths.h"

namespace jitscope::analysis {

// The objects of one type that those of the parent row dominate.
struct TreeRow {
  uint32_t parent = 0;
  NodeId largest = kRootNode;
  uint64_t count = 0;
  uint64_t self = 0;
  uint64_t retained = 0;
  bool has_one_step = false;  // The paths to all of them end in the same step.
  // The objects directly below it that have no row.
  uint64_t more = 0;
  uint64_t more_retained = 0;
};

// The root's row is the first. The children of a row follow each other, with most retained bytes first. There
// may be a few more rows than `budget`.
std::vector<TreeRow> tree_excerpt(const HeapGraph& graph, const RetainedSizes& sizes,
                                  const RetainingPaths& paths, size_t budget);

}  // namespace jitscope::analysis
