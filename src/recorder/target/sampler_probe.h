#pragma once

// Checks which of the sampler's system calls this machine allows. Under a seccomp filter, which may kill the
// caller, each check runs in a child process.

#include <cstdint>
#include <string>

namespace jitscope::recorder {

// Why perf_event_open cannot be used here, with the remedy; or "".
std::string perf_event_refusal();

// The number of our seccomp filters if they allow the system calls of capture::OwnScheduling, and otherwise
// 0.
uint32_t filters_that_tolerate_scheduling();

}  // namespace jitscope::recorder
