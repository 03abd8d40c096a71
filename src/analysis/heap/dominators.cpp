#include "analysis/heap/dominators.h"

#include <utility>

#include "analysis/heap/immediate_dominators.h"
#include "analysis/heap/table_dominators.h"

namespace jitscope::analysis {
namespace {

// Ranks the objects so that each subtree is contiguous.
DominatorTree ranked(ImmediateDominators found) {
  const size_t count = found.dominators.size();
  DominatorTree tree{.dominators = std::vector<uint32_t>(count), .ends = std::vector<uint32_t>(count)};
  // Each object has the size of its subtree here, and once it has a rank, the rank of its next child.
  std::vector<uint32_t> next(count, 1);
  for (size_t number = count - 1; number > 0; --number) next[found.dominators[number]] += next[number];
  tree.ends[0] = std::exchange(next[0], 1);
  std::vector<uint32_t>& ranks = found.dominators;  // Each entry is replaced once it has been read.
  for (uint32_t number = 1; number < count; ++number) {
    const uint32_t dominator = found.dominators[number];
    const uint32_t rank = ranks[number] = next[dominator];
    tree.dominators[rank] = ranks[dominator];
    tree.ends[rank] = next[dominator] += std::exchange(next[number], rank + 1);
  }
  tree.nodes = std::move(next);
  tree.ranks = std::move(found.numbers);
  for (NodeId node = 0; node < tree.ranks.size(); ++node) {
    if (uint32_t& rank = tree.ranks[node]; rank != kNoNode) tree.nodes[rank = ranks[rank]] = node;
  }
  return tree;
}

}  // namespace

DominatorTree find_dominators(const HeapGraph& graph) {
  DominatorTree tree = ranked(find_immediate_dominators(graph, EdgeKind::ephemeron));
  tree.table_dominators = find_table_dominators(graph, tree);
  tree.retained.resize(tree.nodes.size());
  for (size_t rank = tree.nodes.size(); rank-- > 0;) {
    tree.retained[rank] += graph.nodes[tree.nodes[rank]].size;
    if (rank > 0) tree.retained[tree.dominators[rank]] += tree.retained[rank];
  }
  return tree;
}

}  // namespace jitscope::analysis
