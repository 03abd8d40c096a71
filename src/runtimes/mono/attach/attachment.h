#pragma once

// Starts and stops the agent in a Mono that is already running. Call these in turn, on a thread that is not
// Mono's.

namespace jitscope::mono {

// Returns when the existing code has its names.
void attach();

void detach();

}  // namespace jitscope::mono
