#pragma once

// Delta coding of stacks. Consecutive stacks mostly differ in their inner frames, so a record gives the
// number of outer frames that it shares with the previous stack, and then only the other frames. Allocations
// are coded this way in the ring and in the file.
//
// Stacks and ranges here are outermost first. Pass reverse iterators for frames that are innermost first.

#include <algorithm>
#include <cstddef>
#include <vector>

#include "base/units.h"

namespace jitscope::format {

// Returns how many outer frames the range shares with `previous`.
template <class Iterator>
size_t count_shared_frames(const std::vector<Address>& previous, const Iterator& first,
                           const Iterator& last) {
  return std::mismatch(previous.begin(), previous.end(), first, last).first - previous.begin();
}

// Keeps the outer `shared` frames of `stack`, and replaces the others with the range. Returns false, and
// changes nothing, if `stack` has fewer frames than that. It allocates only if `stack` outgrows its capacity.
template <class Iterator>
bool apply_stack_delta(std::vector<Address>& stack, size_t shared, const Iterator& first,
                       const Iterator& last) {
  if (shared > stack.size()) return false;
  stack.resize(shared);
  stack.insert(stack.end(), first, last);
  return true;
}

}  // namespace jitscope::format
