#pragma once

// Shares the sample signal between the sampler and the program.
//
// Our handler stays installed until a recorder detaches, or else for the life of the process. The program's
// own action is kept here, and runs for each signal that is not one of ours. The preload sends the program's
// calls of sigaction here, so the program reads back what it set, and never receives a sample signal.

#include <ucontext.h>

#include <csignal>

#include "base/clock.h"
#include "injection/preload_link.h"

namespace jitscope::capture {

constexpr int kSampleSignal = JITSCOPE_SAMPLE_SIGNAL;

using SampleHandler = void (*)(const siginfo_t& info, const ucontext_t& context);

// Only the first call does anything.
void install_sample_signal(SampleHandler handler);

// Reinstalls our handler if the program has replaced it, and keeps the replacement as the program's action.
// That can happen through a raw system call, or if there is no preload.
void reclaim_sample_signal();

// Installs the program's own action again. No sample signal may be pending or yet to come.
void release_sample_signal();

// The same, for when all timers are gone. If a sample signal is still pending that the program's handler
// would get, ours stays installed, and goes on passing the program's signals to it.
void release_sample_signal_if_quiet();

// Whether the thread blocks the sample signal or waits for it. Without the preload, the program could then
// receive a sample signal as one of its own.
bool could_receive_sample_signal(pid_t tid);

// The data that a timer passes to the handler in its sigval. The value also marks the timer as ours.
struct TimerNote {
  Nanos cpu;  // The thread's, when the timer started.
  bool has_perf_event;
};

sigval timer_value_for(TimerNote note);
SIGNAL_SAFE TimerNote note_in(sigval timer_value);

}  // namespace jitscope::capture
