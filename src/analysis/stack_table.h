#pragma once

#include <cstdint>
#include <vector>

#include "analysis/number_map.h"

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

  StackId push(StackId parent, uint32_t frame);

  const Node& operator[](StackId id) const { return nodes_[id]; }
  uint32_t size() const { return static_cast<uint32_t>(nodes_.size()); }

  // Outermost first.
  std::vector<uint32_t> frames_of(StackId id) const;

 private:
  std::vector<Node> nodes_ = {Node()};
  NumberMap<StackId> ids_;
};

}  // namespace jitscope::analysis
