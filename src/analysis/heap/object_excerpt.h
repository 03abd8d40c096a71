#pragma once

// Cuts the graph of objects down to a number that a page can hold. It keeps the objects that matter most,
// with their paths from the root, and spends the rest of its budget on their neighbours. What is left out is
// counted exactly.

#include <queue>
#include <vector>

#include "analysis/heap/kept_paths.h"
#include "analysis/heap/retaining_paths.h"

namespace jitscope::analysis {

// A strong reference between a kept object and another.
struct Neighbour {
  NodeId node = 0;
  uint32_t edge = 0;  // An index into HeapGraph::edges.
};

struct Neighbours {
  std::vector<Neighbour> kept;
  uint64_t more = 0;           // References.
  uint64_t more_retained = 0;  // The union over the objects at their other ends.
};

// It borrows all three arguments.
class ObjectExcerpt {
 public:
  ObjectExcerpt(const HeapGraph& graph, const RetainedSizes& sizes, const RetainingPaths& paths);

  // Asks for a reachable object. Those with most `bytes` get their turn first.
  void offer(NodeId node, double bytes) { offers_.emplace(bytes, node); }
  // There may be a few more objects than `budget`.
  void choose(size_t budget);

  const KeptPaths& kept() const { return kept_; }

  // The one on the object's own path comes first, and those that only the object holds come last.
  Neighbours retainers_of(NodeId node) const;
  // Those that retain most come first.
  Neighbours references_of(NodeId node) const;

 private:
  std::vector<Neighbour> all_retainers(NodeId node) const;
  std::vector<Neighbour> all_references(NodeId node) const;
  // Puts the first `count` in order, and returns them. `held` is the object, if they are its retainers.
  std::span<const Neighbour> largest(std::vector<Neighbour>& all, size_t count, NodeId held = kNoNode) const;
  Neighbours split(std::vector<Neighbour> all, size_t count, NodeId held = kNoNode) const;

  const HeapGraph& graph_;
  const RetainedSizes& sizes_;
  const RetainingPaths& paths_;
  KeptPaths kept_;
  std::priority_queue<std::pair<double, NodeId>> offers_;
  std::vector<uint32_t> starts_;    // By NodeId, into incoming_.
  std::vector<uint32_t> incoming_;  // The strong edges from reachable objects, by their targets.
};

// By type, the reachable objects that retain most, in that order.
std::vector<std::vector<NodeId>> largest_of_each_type(const HeapGraph& graph, const DominatorTree& tree,
                                                      size_t count);

}  // namespace jitscope::analysis
