#pragma once

// Computes the dominator tree of a heap snapshot, and the retained size of each object.

#include <vector>

#include "analysis/heap/heap_graph.h"

namespace jitscope::analysis {

// The objects that strong edges reach, each below the nearest one that all paths to it pass through. The
// arrays are indexed by rank. The root's is 0, and each subtree has a range of ranks that starts with its
// top.
struct DominatorTree {
  std::vector<NodeId> nodes;
  std::vector<uint32_t> dominators;  // Ranks.
  std::vector<uint32_t> ends;        // The rank after its subtree.
  std::vector<uint64_t> retained;
  std::vector<uint32_t> ranks;  // By NodeId; kNoNode if it is unreachable.
  // A value in a weak table dies with its key or with its table, which no one tree can show. The tree above
  // goes through keys. These sorted pairs of ranks (dominator, object) come from the tree that goes through
  // tables: the object is freed with that dominator, although it is not in its subtree.
  std::vector<std::pair<uint32_t, uint32_t>> table_dominators;

  // Both must be reachable. An object dominates itself.
  bool dominates(NodeId above, NodeId below) const {
    return ranks[below] >= ranks[above] && ranks[below] < ends[ranks[above]];
  }
};

DominatorTree find_dominators(const HeapGraph& graph);

}  // namespace jitscope::analysis
