#pragma once

// The output of `lifetimes` for a recording with a heap trace.

#include "analysis/exact_lifetimes/exact_lifetimes.h"
#include "cli/common/report.h"

namespace jitscope::cli {

// Whether the selection has a process with a heap trace. It warns of others, whose objects have another
// clock.
bool is_exact(const analysis::Profile& profile, const analysis::Selection& selection);

void print_exact_lifetimes(const analysis::Profile& profile, const analysis::ExactLifetimes& lifetimes,
                           const ReportOptions& report, analysis::Grouping grouping);

void print_exact_objects(const analysis::Profile& profile, const std::vector<analysis::Life>& lives,
                         const ReportOptions& report);

// A sentence on how the results compare with the runtime's full marks, or "" if it made none.
std::string verification_text(const analysis::Profile& profile);

}  // namespace jitscope::cli
