#pragma once

// Prints which kinds of events were not recorded, for `gc` and `jit`.

#include <span>

#include "analysis/model/unrecorded_events.h"
#include "cli/common/report.h"

namespace jitscope::cli {

// `not_recorded`: for each kind, the pids that have none for that reason.
void write_unrecorded(JsonWriter& json, const analysis::Profile& profile,
                      std::span<const analysis::Unrecorded> kinds);

// A line for each set of processes that lacks something.
void print_unrecorded(const analysis::Profile& profile, std::span<const analysis::Unrecorded> kinds);

}  // namespace jitscope::cli
