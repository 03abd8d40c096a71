#pragma once

// Redacts the data for pages, exports and pictures, which users pass on to others. It removes arguments,
// strings and keys unless --include-sensitive was given.

#include "cli/heap/heap_input.h"

namespace jitscope::cli {

// Call these after narrowing, since a selection matches the unredacted names.
analysis::Profile for_sharing(analysis::Profile profile, const ReportOptions& report);

OpenHeap for_sharing(OpenHeap heap, const ReportOptions& report);

}  // namespace jitscope::cli
