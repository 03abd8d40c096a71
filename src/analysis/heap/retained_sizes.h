#pragma once

// Computes the retained size of a set of objects. RetainedSizes borrows its dominator tree.

#include <functional>
#include <span>
#include <vector>

#include "analysis/heap/dominators.h"

namespace jitscope::analysis {

// What dropping some objects would free: all that each dominates, and the values of the weak tables among
// that.
class RetainedSizes {
 public:
  explicit RetainedSizes(const DominatorTree& tree) : tree_(tree) {}

  const DominatorTree& tree() const { return tree_; }

  // The union over the objects with these ranks, which are in order.
  uint64_t of(std::span<const uint32_t> ranks) const;
  uint64_t of_node(NodeId node) const;  // It must be reachable.

  // Likewise for each group. `group_of` gives a reachable object a number below `count`.
  std::vector<uint64_t> by_group(size_t count, const std::function<uint32_t(NodeId)>& group_of) const;

 private:
  using Ranks = std::vector<uint32_t>;

  Ranks outermost(std::span<const uint32_t> ranks) const;
  Ranks freed_through_tables(const Ranks& newly_freed, const Ranks& freed) const;

  const DominatorTree& tree_;
};

}  // namespace jitscope::analysis
