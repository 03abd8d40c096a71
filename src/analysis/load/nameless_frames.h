#pragma once

// Simplifies the frames that have no symbol, as in a stripped library. Consecutive ones become one frame. If
// their caller is known to be part of the same code, they are named after it.

#include <unordered_map>
#include <vector>

#include "analysis/model/profile.h"

namespace jitscope::analysis {

class NamelessFrames {
 public:
  explicit NamelessFrames(Profile& profile) : profile_(profile) {}

  void add(FrameId frame);

  // As StackTable::push, for any frame.
  StackId push(StackId stack, FrameId frame) {
    return is_nameless(frame) && stack != kEmptyStack ? push_nameless(stack, frame)
                                                      : profile_.stacks.push(stack, frame);
  }

 private:
  bool is_nameless(FrameId frame) const { return frame < nameless_.size() && nameless_[frame]; }
  StackId push_nameless(StackId stack, FrameId frame);
  FrameId frame_below(FunctionId caller, FrameId frame);

  Profile& profile_;
  std::vector<bool> nameless_;                    // By frame.
  std::unordered_map<FrameId, FrameId> origins_;  // Of those that are named after their caller.
  std::unordered_map<uint64_t, FrameId> below_;   // By caller and frame.
};

}  // namespace jitscope::analysis
