#pragma once

// Starts and stops the agent in a gjs that is already running. SpiderMonkey keeps no list of its contexts, so
// other hosts cannot be attached to. Call these in turn, on a thread that is not the engine's.

namespace jitscope::spidermonkey {

// Returns when gjs's context is being profiled, or when it has waited long enough. The agent must have joined
// the recording.
void attach();

void detach();

}  // namespace jitscope::spidermonkey
