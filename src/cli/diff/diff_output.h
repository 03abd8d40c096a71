#pragma once

// Prints a comparison of profiles, as text or as JSON.

#include "cli/diff/subject.h"

namespace jitscope::cli {

// The heading of the text report, with the totals and the verdict on them.
std::string total_change_text(const Subject& subject, const analysis::Change& total);

// The fields of *change* in the JSON.
void write_change(JsonWriter& json, const analysis::Change& change);

void print_diff_json(const Subject& subject, const analysis::Comparison& comparison,
                     const ReportOptions& report);
void print_diff_text(const Subject& subject, const analysis::Comparison& comparison,
                     const ReportOptions& report);

}  // namespace jitscope::cli
