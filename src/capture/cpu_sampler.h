#pragma once

// The signal handler that samples running threads. ThreadClock makes the signals.

#include <csignal>

#include "format/records.h"

namespace jitscope::capture {

// Ignored by default, so it is harmless after exec or when the program resets its handlers, and pending
// ones merge instead of overflowing a queue. V8's and most other profilers use SIGPROF.
constexpr int kSampleSignal = SIGURG;

// Samples go to the active emitter. The handler stays for the life of the process; other signals of this
// number go to the one that it replaced.
void start_cpu_sampler(format::Sampler sampler, Nanos period);
void stop_cpu_sampler();

// False once the program has put its own handler in place of ours.
bool is_cpu_sampler_installed();

// The calling thread's time is left out while it is muted.
void mute_own_thread(bool muted);
bool is_own_thread_muted();

}  // namespace jitscope::capture
