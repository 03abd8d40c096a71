#pragma once

// The signal handler that samples running threads. ThreadClock makes the signals.

#include "format/records.h"

namespace jitscope::capture {

// Samples go to the active emitter.
void start_cpu_sampler(Nanos period);
void stop_cpu_sampler();

// While the calling thread is muted, its time is the profiler's. A heap snapshot records its own.
enum class Muted { no, profiler, snapshot };
void mute_own_thread(Muted muted);
Muted own_thread_muted();

}  // namespace jitscope::capture
