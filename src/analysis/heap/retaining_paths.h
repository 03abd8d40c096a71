#pragma once

// Finds a shortest path of strong references from the root to each object, and groups objects whose paths
// have the same shape. RetainingPaths borrows its graph.

#include <string>
#include <vector>

#include "analysis/heap/retained_sizes.h"

namespace jitscope::analysis {

struct PathStep {
  HeapEdge edge;
  bool repeats = false;  // In a group: the steps since this one may come round again, as in a list.
  bool is_key = false;   // In a group: the label is that of only one of a dictionary's keys.
};

// Objects of one type whose paths have the same fields and types, whatever their indexes and keys.
struct PathGroup {
  NodeId example = 0;  // The nearest to the root.
  uint64_t count = 0;
  uint64_t self = 0;
  uint64_t shape = 0;  // A hash, which is the same in another snapshot.
  uint32_t parent = 0;
  bool repeats = false;
  bool is_key = false;
};

struct RankedPath {
  const PathGroup* group;
  uint64_t retained;  // The union over its objects.
};

class RetainingPaths {
 public:
  explicit RetainingPaths(const HeapGraph& graph);

  // Empty for the root, and for an unreachable object.
  std::vector<PathStep> path_to(NodeId node) const;
  std::vector<PathStep> path_to(const PathGroup& group) const;

  // The last step of the path to a reachable object, other than the root.
  NodeId holder_of(NodeId node) const { return arrivals_[node].from; }
  uint32_t edge_to(NodeId node) const { return arrivals_[node].edge; }  // An index into HeapGraph::edges.
  uint32_t group_of(NodeId node) const { return arrivals_[node].group; }

  // The first is the root's. A group comes after its parent.
  const std::vector<PathGroup>& groups() const { return groups_; }

  // The groups of each type, with most retained bytes first.
  std::vector<std::vector<RankedPath>> ranked_by_type(const RetainedSizes& sizes) const;

 private:
  struct Arrival {
    NodeId from = kNoNode;
    uint32_t edge = 0;
    uint32_t group = 0;
  };

  const HeapGraph& graph_;
  std::vector<Arrival> arrivals_;
  std::vector<PathGroup> groups_;
};

}  // namespace jitscope::analysis
