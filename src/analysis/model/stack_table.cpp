#include "analysis/model/stack_table.h"

#include <algorithm>

namespace jitscope::analysis {

StackId StackTable::push_another(StackId parent, uint32_t frame) {
  const StackId id = size();
  if (first_children_[parent] == kEmptyStack) {
    first_children_[parent] = id;
  } else if (const auto [entry, is_new] = other_children_.try_emplace(uint64_t{parent} << 32 | frame, id);
             !is_new) {
    return entry->second;
  }
  nodes_.push_back({parent, frame});
  first_children_.push_back(kEmptyStack);
  return id;
}

std::vector<uint32_t> StackTable::frames_of(StackId id) const {
  std::vector<uint32_t> frames;
  for (; id != kEmptyStack; id = nodes_[id].parent) frames.push_back(nodes_[id].frame);
  std::reverse(frames.begin(), frames.end());
  return frames;
}

}  // namespace jitscope::analysis
