#pragma once

// Starts and stops the agent in a Node that is already running. Call these in turn, on a thread that is not
// Node's.

namespace jitscope::v8 {

// Returns when the existing code has its names, or when it has waited long enough. The rest follows.
void attach();

// Each isolate drops its listeners as soon as its thread can be reached.
void detach();

}  // namespace jitscope::v8
