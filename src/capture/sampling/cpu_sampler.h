#pragma once

// The signal handler that samples running threads. ThreadClock sends the signals.

#include "format/records.h"

namespace jitscope::capture {

// Samples go to the active emitter.
void start_cpu_sampler(Nanos period);
void stop_cpu_sampler();

// Reports the calling thread's kernel time that no sample has claimed.
void settle_own_thread();

// A muted thread's stack is not sampled. With `profiler`, its time is charged to the profiler. With
// `snapshot`, the heap snapshot records the time itself.
enum class Muted { no, profiler, snapshot };
void mute_own_thread(Muted muted);
Muted own_thread_muted();

}  // namespace jitscope::capture
