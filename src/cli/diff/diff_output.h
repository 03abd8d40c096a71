#pragma once

// Prints a comparison of profiles, as text or as JSON.

#include "analysis/cpu/comparison.h"
#include "cli/common/report.h"

namespace jitscope::cli {

// What is compared.
struct Subject {
  analysis::Compared what;
  const char* kind;
  std::string title;
  std::string unit;
  std::array<const char*, 2> details;  // The names of ChangeRow's.
  analysis::GroupBy by = analysis::GroupBy::function;
  size_t old_runs = 1;
  size_t new_runs = 1;

  bool has_spread() const { return old_runs + new_runs > 2; }
};

void print_diff_json(const Subject& subject, const analysis::Comparison& comparison,
                     const ReportOptions& report);
void print_diff_text(const Subject& subject, const analysis::Comparison& comparison,
                     const ReportOptions& report);

}  // namespace jitscope::cli
