#pragma once

// Collects the events of a heap trace from any number of threads, and records them in a single order.

#include <jitscope/jitscope.h>

#include <atomic>

#include "capture/transport/wait_policy.h"
#include "format/trace_records.h"

namespace jitscope::capture {

extern constinit std::atomic<bool> is_tracing_heap;

jitscope_status begin_heap_trace(uint64_t error_bound);

// If an event is lost, the trace ends there, because later events would give wrong lifetimes.
jitscope_status add_to_heap_trace(const format::TraceEvent& event);

// Records the buffered events, and then the end of the trace.
jitscope_status end_heap_trace(WaitPolicy wait_policy);

void forget_heap_trace_after_fork();

}  // namespace jitscope::capture
