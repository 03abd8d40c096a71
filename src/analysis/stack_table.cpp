#include "analysis/stack_table.h"

#include <algorithm>

namespace jitscope::analysis {

StackId StackTable::push(StackId parent, uint32_t frame) {
  const auto [entry, is_new] = ids_.try_emplace(uint64_t{parent} << 32 | frame, size());
  if (is_new) nodes_.push_back({parent, frame});
  return entry->second;
}

std::vector<uint32_t> StackTable::frames_of(StackId id) const {
  std::vector<uint32_t> frames;
  for (; id != kEmptyStack; id = nodes_[id].parent) frames.push_back(nodes_[id].frame);
  std::reverse(frames.begin(), frames.end());
  return frames;
}

}  // namespace jitscope::analysis
