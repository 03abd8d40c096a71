#pragma once

// Computes the dominator tree of a heap snapshot, and the retained size of each object.

#include <vector>

#include "analysis/heap/heap_graph.h"

namespace jitscope::analysis {

// The objects that strong edges reach, each below the nearest one that all paths to it pass through. The
// arrays are indexed by rank. The root's is 0, and an object's is above its dominator's.
struct DominatorTree {
  std::vector<NodeId> nodes;
  std::vector<uint32_t> dominators;  // Ranks.
  std::vector<uint64_t> retained;
  std::vector<uint32_t> ranks;  // By NodeId; kNoNode if it is unreachable.
  // A value in a weak table dies with its key or with its table, which no one tree can show. The tree above
  // goes through keys. These are the pairs of ranks (dominator, object) that differ if it goes through
  // tables.
  std::vector<std::pair<uint32_t, uint32_t>> table_dominators;
};

// Lengauer and Tarjan's algorithm, without recursion. Its faster variant, Semi-NCA, takes quadratic time on a
// long list whose items are also in an array.
DominatorTree find_dominators(const HeapGraph& graph);

}  // namespace jitscope::analysis
