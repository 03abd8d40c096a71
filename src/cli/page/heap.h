#pragma once

// Chooses the heap snapshots of a page, and writes them. viewer/heap/data.ts describes the fields.

#include "cli/common/report.h"

namespace jitscope::cli {

struct HeapRun {
  Inputs& inputs;
  const analysis::Profile* profile;  // Not yet narrowed. Null for a bare snapshot file.
  const ReportOptions& report;
};

// The page opens on the snapshot that `heap` shows of the last run. With several runs it compares that with
// the first run's, as `diff` does. The runs may all be the same recording. It writes nothing if there is no
// snapshot, and returns a warning for each that it could not read.
std::vector<std::string> write_heaps(JsonWriter& json, std::span<const HeapRun> runs);

}  // namespace jitscope::cli
