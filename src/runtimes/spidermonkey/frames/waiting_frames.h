#pragma once

// The frames of generated code of a thread that waits. The engine's iterator would crash if the thread woke
// up under it, so this follows the same private structures through reads that cannot fault.

#include <jitscope/jitscope.h>

#include "spidermonkey/frames/jit_frames.h"

namespace jitscope::spidermonkey {

// Fills `frames` innermost first, gives `stack` its entries, and returns the part that is filled. The labels
// too must be read through `stack`.
std::span<const JitFrames::Frame> find_waiting_frames(jitscope_stack& stack, const JSContext* engine,
                                                      std::span<JitFrames::Frame> frames);

// Takes what the engine says of the calling thread. If the private structures never agree with that, the
// above finds nothing. Safe in a signal handler.
void check_waiting_frames(const jitscope_stack& stack, std::span<const JitFrames::Frame> frames);

}  // namespace jitscope::spidermonkey
