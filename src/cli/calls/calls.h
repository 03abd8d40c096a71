#pragma once

// The text and JSON output of `calls`, and their shared helpers.

#include "analysis/calls/call_summary.h"
#include "cli/common/commands.h"

namespace jitscope::cli {

// What a reader of the counts should know. The page says the same.
constexpr const char* kCallsInRangeWarning =
    "counts are written once a second, so --from and --to are only that precise for them";
std::vector<std::string> untraced_notes(const analysis::Profile& profile);
std::vector<std::string> repair_notes(const analysis::Profile& profile);

bool any_process(const analysis::Profile& profile, bool (*matches)(const format::CallTracing&));

// The greatest in any process.
Nanos greatest(const analysis::Profile& profile, Nanos format::CallTracing::*member);

analysis::Function other_end(const analysis::Profile& profile, const analysis::CallLink& link);

void print_calls_json(const analysis::Profile& profile, const analysis::CallSummary& summary,
                      const ReportOptions& report, const CallsOptions& options);
void print_calls_text(const analysis::Profile& profile, const analysis::CallSummary& summary,
                      const ReportOptions& report, const CallsOptions& options);

}  // namespace jitscope::cli
