#pragma once

// Shares the sample signal between the sampler and the program.
//
// Our handler stays installed for the life of the process. The program's own action is kept here, and runs
// for each signal that is not one of ours. The preload sends the program's calls of sigaction here, so the
// program reads back what it set, and never receives a sample signal.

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

// Gives the child the program's own action.
void release_sample_signal_after_fork();

// The data that a timer passes to the handler in its sigval. The value also marks the timer as ours.
struct TimerNote {
  Nanos cpu;  // The thread's, when the timer started.
  bool has_perf_event;
};

sigval timer_value_for(TimerNote note);
SIGNAL_SAFE TimerNote note_in(sigval timer_value);

}  // namespace jitscope::capture
