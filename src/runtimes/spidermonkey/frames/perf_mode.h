#pragma once

// Ion notes the position of each instruction only while the engine describes its code for Linux perf.
// Otherwise it notes only where each basic block starts. The mode is a private variable, which came after
// version 102. If it is set without the engine's file for perf being open, nothing is written.

#include <atomic>

namespace jitscope::spidermonkey {

enum class PerfMode : int { none, functions };

// Null if the machine code is not as expected. Each architecture has it in
// src/arch/<architecture>/spidermonkey_agent/.
std::atomic<PerfMode>* find_perf_mode();

}  // namespace jitscope::spidermonkey
