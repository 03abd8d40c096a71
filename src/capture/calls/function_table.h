#pragma once

// Gives each function an id that lasts for the life of the process, and tracks which functions are traced.
// The name of each traced function is written to the recording.

#include <array>
#include <atomic>

#include "base/signal_safe.h"
#include "capture/calls/call_filter.h"
#include "format/call_records.h"

namespace jitscope::capture {

constexpr uint32_t kMaxFunctions = 1U << 22;

// An id for measuring overhead. It is always traced, and belongs to no function.
constexpr uint32_t kProbeFunction = kMaxFunctions - 1;

// Returns kUnknownFunction once four million functions are known. Unless `may_report_calls` is set, the
// function is left out of the report on which globs matched.
uint32_t function_id(const format::Function& function, bool may_report_calls = true);

// A bit for each id.
constinit inline std::array<std::atomic<uint64_t>, kMaxFunctions / 64> traced_functions{};

SIGNAL_SAFE inline bool is_function_traced(uint32_t id) {
  return id < kMaxFunctions &&
         (traced_functions[id / 64].load(std::memory_order_relaxed) >> (id % 64) & 1) != 0;
}

// Call these at the start and at the end of a trace.
void select_functions(CallFilter filter);
void deselect_functions();

// Returns false while no trace is running.
bool is_selected(const format::Function& function, CallFilter::Owner owner);

// Call these before and after a fork.
void lock_function_table();
void unlock_function_table(bool is_child);

}  // namespace jitscope::capture
