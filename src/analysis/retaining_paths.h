#pragma once

// A shortest strong path from the root to each object, and the objects grouped by the shape of that path.

#include <string>
#include <vector>

#include "analysis/heap_graph.h"

namespace jitscope::analysis {

struct PathStep {
  HeapEdge edge;
  bool repeats = false;  // In a group: the steps since this one may come round again, as in a list.
};

// Objects of one type whose paths have the same fields and types, whatever their indexes.
struct PathGroup {
  NodeId example = 0;  // The nearest to the root.
  uint64_t count = 0;
  uint64_t self = 0;
  uint64_t shape = 0;  // A hash, which is the same in another snapshot.
  uint32_t parent = 0;
  bool repeats = false;
};

class RetainingPaths {
 public:
  explicit RetainingPaths(const HeapGraph& graph);

  // Empty for the root, and for an unreachable object.
  std::vector<PathStep> path_to(NodeId node) const;
  std::vector<PathStep> path_to(const PathGroup& group) const;

  // The first is the root's.
  const std::vector<PathGroup>& groups() const { return groups_; }

 private:
  struct Arrival {
    NodeId from = kNoNode;
    uint32_t edge = 0;
  };

  const HeapGraph& graph_;
  std::vector<Arrival> arrivals_;
  std::vector<PathGroup> groups_;
};

}  // namespace jitscope::analysis
