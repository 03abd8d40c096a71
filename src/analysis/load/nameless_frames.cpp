#include "analysis/load/nameless_frames.h"

namespace jitscope::analysis {

void NamelessFrames::add(FrameId frame) {
  if (frame >= nameless_.size()) nameless_.resize(frame + 1);
  nameless_[frame] = true;
}

StackId NamelessFrames::push_nameless(StackId stack, FrameId frame) {
  const FrameId caller = profile_.stacks[stack].frame;
  const auto origin = origins_.find(caller);
  if ((origin != origins_.end() ? origin->second : caller) == frame) return stack;
  const FunctionId function = profile_.frames[caller].function;
  const auto [entry, is_new] = below_.try_emplace(uint64_t{function} << 32 | frame);
  if (is_new) entry->second = frame_below(function, frame);
  return profile_.stacks.push(stack, entry->second);
}

FrameId NamelessFrames::frame_below(FunctionId caller_id, FrameId frame) {
  const Function& caller = profile_.functions[caller_id];
  const Function& own = profile_.function_of(frame);
  // Only a runtime's own binary has a name for its nameless code, and so counts as native.
  const bool is_same_code = caller.kind == FunctionKind::native
                                ? caller.file == own.file
                                : caller.kind == FunctionKind::runtime && own.kind == FunctionKind::native;
  if (!is_same_code || own.file.empty() || caller.name.starts_with('[') || caller.name.starts_with('('))
    return frame;
  Frame inside = profile_.frames[frame];
  inside.function = profile_.functions.intern(
      {.name = "[inside " + caller.name + ']', .file = own.file, .kind = FunctionKind::native});
  const FrameId id = profile_.frames.intern(inside);
  origins_[id] = frame;
  return id;
}

}  // namespace jitscope::analysis
