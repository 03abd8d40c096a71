#pragma once

// Numbers the functions of the process for good, and knows which of them are being traced. The recording
// gets the name of each that is.

#include "base/signal_safe.h"
#include "capture/calls/call_filter.h"
#include "format/call_records.h"

namespace jitscope::capture {

// A number that is always traced, and that no function has.
constexpr uint32_t kProbeFunction = (1U << 22) - 1;

// Returns kUnknownFunction once four million are known. A function that cannot report its calls is not what a
// glob is said to have matched, or missed.
uint32_t function_id(const format::Function& function, bool may_report_calls = true);

SIGNAL_SAFE bool is_function_traced(uint32_t id);

// Bracket a trace.
void select_functions(CallFilter filter);
void deselect_functions();

// False between traces.
bool is_selected(const format::Function& function, CallFilter::Owner owner);

// Bracket a fork.
void lock_function_table();
void unlock_function_table(bool is_child);

}  // namespace jitscope::capture
