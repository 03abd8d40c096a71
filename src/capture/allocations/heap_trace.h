#pragma once

// Takes the events of a heap trace from any number of threads, and records them in one order.

#include <jitscope/jitscope.h>

#include <atomic>

#include "capture/transport/wait_policy.h"
#include "format/trace_records.h"

namespace jitscope::capture {

extern constinit std::atomic<bool> is_tracing_heap;

jitscope_status begin_heap_trace(uint64_t error_bound);

// After an event has been lost the rest would mislead, so the trace ends there.
jitscope_status add_to_heap_trace(const format::TraceEvent& event);

// Records what is buffered, and then that the trace ends.
jitscope_status end_heap_trace(WaitPolicy wait_policy);

void forget_heap_trace_after_fork();

}  // namespace jitscope::capture
