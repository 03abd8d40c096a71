#pragma once

// Writes one heap snapshot into a page: all its types, and the parts of its dominator tree and of its graph
// that matter most. The whole graph would be too large.

#include "cli/heap/heap_input.h"
#include "cli/page/heap_paths.h"

namespace jitscope::cli {

// It leaves out the program's data, unless `report` includes that. `budget` is about how many objects it
// keeps. The retaining paths go to `page_paths`, since which of them matter depends on the other snapshots.
void write_snapshot(JsonWriter& json, OpenHeap heap, const ReportOptions& report, size_t budget,
                    HeapTexts& texts, PagePaths& page_paths);

}  // namespace jitscope::cli
