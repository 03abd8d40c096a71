#pragma once

// Finds the JIT frames of a blocked thread, from another thread. The engine's iterator would crash if the
// thread woke up during the walk. So this follows the same private structures, through reads that cannot
// fault.

#include <jitscope/jitscope.h>

#include "spidermonkey/frames/jit_frames.h"

namespace jitscope::spidermonkey {

// Fills `frames` innermost first, gives `stack` its entries, and returns the part that is filled. The labels
// too must be read through `stack`. The frames have no lines. There are none if is_layout_wrong().
std::span<const JitFrames::Frame> find_waiting_frames(jitscope_stack& stack, const JSContext* engine,
                                                      std::span<JitFrames::Frame> frames);

}  // namespace jitscope::spidermonkey
