#pragma once

// Writes the allocation tables and memory tracks of a Firefox profile.

#include <functional>
#include <span>

#include "analysis/model/profile.h"
#include "interop/io/json_writer.h"

namespace jitscope::interop {

inline double milliseconds(Nanos time) { return static_cast<double>(time) / 1e6; }

// For one thread: its allocations, and the same with their deaths, from which the viewer gets retained
// memory.
void write_allocation_tables(const analysis::Profile& profile,
                             std::span<const analysis::Allocation* const> objects,
                             const std::function<uint32_t(analysis::StackId)>& stack_index, JsonWriter& json);

// A memory track for each process. `threads` are those of the file, in its order.
void write_memory_counters(const analysis::Profile& profile, std::span<const analysis::ThreadId> threads,
                           JsonWriter& json);

}  // namespace jitscope::interop
