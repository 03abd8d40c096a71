#pragma once

// Interns call stacks, so that one integer stands for a whole stack.

#include <cstdint>
#include <vector>

#include "analysis/model/number_map.h"

namespace jitscope::analysis {

using StackId = uint32_t;
constexpr StackId kEmptyStack = 0;

// Stacks as a tree that shares their outer frames. A parent's id is smaller than its children's.
class StackTable {
 public:
  struct Node {
    StackId parent = kEmptyStack;
    uint32_t frame = 0;
  };

  StackId push(StackId parent, uint32_t frame) {
    const StackId first = first_children_[parent];
    return first != kEmptyStack && nodes_[first].frame == frame ? first : push_another(parent, frame);
  }

  const Node& operator[](StackId id) const { return nodes_[id]; }
  uint32_t size() const { return static_cast<uint32_t>(nodes_.size()); }

  // Outermost first.
  std::vector<uint32_t> frames_of(StackId id) const;

 private:
  StackId push_another(StackId parent, uint32_t frame);

  std::vector<Node> nodes_ = {Node()};
  // Most stacks have at most one child, which usually lies next to them, and then need no hash table.
  std::vector<StackId> first_children_ = {kEmptyStack};
  NumberMap<StackId> other_children_;
};

}  // namespace jitscope::analysis
