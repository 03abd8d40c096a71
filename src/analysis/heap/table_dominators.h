#pragma once

// Computes DominatorTree::table_dominators. That takes a second dominator tree, whose paths enter the values
// of weak tables through the tables and not through the keys.
//
// Paths enter a subtree of the first tree only at its top. If no table or value lies below that top, the
// subtree is the same in both trees, and one node can stand for it. The second tree is computed on that far
// smaller graph.

#include "analysis/heap/dominators.h"

namespace jitscope::analysis {

// `tree` needs no sizes yet.
std::vector<std::pair<uint32_t, uint32_t>> find_table_dominators(const HeapGraph& graph,
                                                                 const DominatorTree& tree);

}  // namespace jitscope::analysis
