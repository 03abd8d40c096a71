#pragma once

// What the comparison of profiles and the comparison of heap snapshots share.

#include "cli/common/report.h"

namespace jitscope::cli {

// One run of the comparison, such as the OLD or the NEW argument.
struct DiffSide {
  ReportOptions report;
  Inputs inputs;
};

// Both may be the same files. Returns the exit status.
int diff_heaps(DiffSide& before, DiffSide& after, const DiffOptions& options);

// Says on stderr why the run fails, and returns its exit status.
int report_regression(std::string_view what, double growth, double old_total, double limit);

inline bool is_above(double growth, double old_total, std::optional<double> percent) {
  return percent && growth * 100 > old_total * *percent;
}

}  // namespace jitscope::cli
