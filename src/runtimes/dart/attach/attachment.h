#pragma once

// Starts and stops the agent in a Dart VM that is already running. Call these in turn, on a thread that is
// not the VM's.

#include <string>

namespace jitscope::dart {

// Returns when the existing code has its names. The agent must have joined the recording.
void attach(const std::string& version);

void detach();

}  // namespace jitscope::dart
