#pragma once

// Writes the sections of a page's data. viewer/data.ts describes their fields.

#include "analysis/events/stalls.h"
#include "cli/page/names.h"

namespace jitscope::cli {

// What the profile is, and its processes and threads. `selected` says which threads the filter has kept.
void write_identity(PageWriter& json, const analysis::Profile& profile, const std::vector<bool>& selected);

void write_samples(PageWriter& json, const analysis::Profile& profile, PageNames& names);
void write_advice(PageWriter& json, const analysis::Profile& profile);
void write_events(PageWriter& json, const analysis::Profile& profile, PageNames& names);
void write_loops(PageWriter& json, const analysis::EventLoops& found, PageNames& names);
void write_resident_sizes(PageWriter& json, const analysis::Profile& profile);
void write_calls(PageWriter& json, const analysis::Profile& profile, const analysis::Selection& selection,
                 PageNames& names);

}  // namespace jitscope::cli
