#pragma once

// Finds the JIT frames of a blocked thread, from another thread. The engine's iterator would crash if the
// thread woke up during the walk. So this follows the same private structures, through reads that cannot
// fault.

#include <jitscope/jitscope.h>

#include "spidermonkey/frames/jit_frames.h"

namespace jitscope::spidermonkey {

// Fills `frames` innermost first, gives `stack` its entries, and returns the part that is filled. The labels
// too must be read through `stack`.
std::span<const JitFrames::Frame> find_waiting_frames(jitscope_stack& stack, const JSContext* engine,
                                                      std::span<JitFrames::Frame> frames);

// The self-check: compares what we read of the calling thread with the `frames` that the engine's iterator
// gave. If the first few checks all disagree, find_waiting_frames() finds nothing from then on. Safe in a
// signal handler.
void check_waiting_frames(const jitscope_stack& stack, std::span<const JitFrames::Frame> frames);

}  // namespace jitscope::spidermonkey
