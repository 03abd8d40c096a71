#pragma once

// The heap snapshots in a page's data.

#include "cli/common/report.h"

namespace jitscope::cli {

struct HeapRun {
  Inputs& inputs;
  analysis::Profile* profile;  // Null for the file of a snapshot. It is not narrowed yet.
  const ReportOptions& report;
};

// Writes `heap`, if there is a snapshot, and returns warnings. It leaves out the program's data, unless the
// report includes that.
std::vector<std::string> write_heaps(JsonWriter& json, std::span<const HeapRun> runs);

}  // namespace jitscope::cli
