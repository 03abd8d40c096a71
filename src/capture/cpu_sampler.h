#pragma once

// The signal handler that samples running threads. ThreadClock makes the signals.

#include <csignal>

#include "capture/emitter.h"

namespace jitscope::capture {

// Ignored by default, so it is harmless after exec or when the program resets its handlers, and pending
// ones merge instead of overflowing a queue. V8's and most other profilers use SIGPROF.
constexpr int kSampleSignal = SIGURG;

// Installs the handler for the life of the process; other signals of this number go to the previous one.
void install_cpu_sampler(Emitter& emitter, format::Sampler sampler, Nanos period);

// False once the program has put its own handler in place of ours.
bool is_cpu_sampler_installed();

// The calling thread's time is left out while it is muted.
void mute_own_thread(bool muted);
bool is_own_thread_muted();

}  // namespace jitscope::capture
