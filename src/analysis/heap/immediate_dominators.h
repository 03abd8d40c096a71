#pragma once

// Lengauer and Tarjan's algorithm, without recursion. Its faster variant, Semi-NCA, takes quadratic time on a
// long list whose items are also in an array.

#include <vector>

#include "analysis/heap/heap_graph.h"

namespace jitscope::analysis {

// Objects are numbered in the order of a depth-first search, so each has a higher number than its dominator.
struct ImmediateDominators {
  std::vector<uint32_t> numbers;     // By NodeId; kNoNode if it is unreachable.
  std::vector<uint32_t> dominators;  // Numbers, by number.
};

// `to_values` is the kind of edge by which paths enter the values of weak tables.
inline bool is_followed(HeapEdge edge, EdgeKind to_values) {
  const auto bit = [](EdgeKind kind) { return 1U << static_cast<uint32_t>(kind); };
  return (bit(edge.kind) & (bit(EdgeKind::field) | bit(EdgeKind::element) | bit(to_values))) != 0;
}

ImmediateDominators find_immediate_dominators(const HeapGraph& graph, EdgeKind to_values);

}  // namespace jitscope::analysis
