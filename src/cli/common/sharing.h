#pragma once

// A page, an export and a picture are made to be passed on. What they are written from goes through here, and
// loses its arguments, strings and keys unless --include-sensitive was given.

#include "cli/heap/heap_input.h"

namespace jitscope::cli {

// After narrowing, since a selection goes by the whole names.
analysis::Profile for_sharing(analysis::Profile profile, const ReportOptions& report);

OpenHeap for_sharing(OpenHeap heap, const ReportOptions& report);

}  // namespace jitscope::cli
