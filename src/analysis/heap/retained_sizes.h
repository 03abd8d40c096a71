#pragma once

// Computes the retained size of a set of objects. RetainedSizes borrows its dominator tree.

#include <functional>
#include <span>
#include <vector>

#include "analysis/heap/dominators.h"

namespace jitscope::analysis {

// What dropping some objects would free: all that each dominates, and the values of the weak tables among
// that. An object's place is its index in an order where each subtree is contiguous.
class RetainedSizes {
 public:
  explicit RetainedSizes(const DominatorTree& tree);

  const DominatorTree& tree() const { return tree_; }
  NodeId node_at(uint32_t place) const { return tree_.nodes[ranks_[place]]; }
  uint32_t end_of(uint32_t place) const { return ends_[place]; }  // The place after its subtree.

  // The union over the objects at these places, which are in order.
  uint64_t of(std::span<const uint32_t> places) const;
  uint64_t of_node(NodeId node) const;  // It must be reachable.

  // Likewise for each group. `group_of` gives a reachable object a number below `count`.
  std::vector<uint64_t> by_group(size_t count, const std::function<uint32_t(NodeId)>& group_of) const;

 private:
  using Places = std::vector<uint32_t>;

  Places outermost(std::span<const uint32_t> places) const;
  Places freed_through_tables(const Places& newly_freed, const Places& freed) const;

  const DominatorTree& tree_;
  std::vector<uint32_t> ranks_;  // By place.
  Places ends_;                  // By place.
  Places places_;                // By rank.
  // Pairs of places, in order: the second is freed with the first, although it is not in its subtree.
  std::vector<std::pair<uint32_t, uint32_t>> links_;
};

}  // namespace jitscope::analysis
