#pragma once

// Writes the sections of a page's data. viewer/data.ts describes their fields.

#include "analysis/events/stalls.h"
#include "cli/heap/heap_input.h"
#include "cli/page/names.h"

namespace jitscope::cli {

// What the profile is, and its processes and threads.
void write_identity(PageWriter& json, const analysis::Profile& profile);

void write_samples(PageWriter& json, const analysis::Profile& profile, PageNames& names);
void write_events(PageWriter& json, const analysis::Profile& profile, PageNames& names);
void write_loops(PageWriter& json, const analysis::EventLoops& found, PageNames& names);
void write_resident_sizes(PageWriter& json, const analysis::Profile& profile);
void write_calls(PageWriter& json, const analysis::Profile& profile, PageNames& names);
// It leaves out the program's data, unless `report` includes that.
void write_heap(JsonWriter& json, OpenHeap heap, const ReportOptions& report);

}  // namespace jitscope::cli
