#pragma once

// Gives each function an id that lasts for the life of the process, and tracks which functions are traced.
// The name of each traced function is written to the recording.

#include "base/signal_safe.h"
#include "capture/calls/call_filter.h"
#include "format/call_records.h"

namespace jitscope::capture {

// An id for measuring overhead. It is always traced, and belongs to no function.
constexpr uint32_t kProbeFunction = (1U << 22) - 1;

// Returns kUnknownFunction once four million functions are known. Unless `may_report_calls` is set, the
// function is left out of the report on which globs matched.
uint32_t function_id(const format::Function& function, bool may_report_calls = true);

SIGNAL_SAFE bool is_function_traced(uint32_t id);

// Call these at the start and at the end of a trace.
void select_functions(CallFilter filter);
void deselect_functions();

// Returns false while no trace is running.
bool is_selected(const format::Function& function, CallFilter::Owner owner);

// Call these before and after a fork.
void lock_function_table();
void unlock_function_table(bool is_child);

}  // namespace jitscope::capture
