#pragma once

// Puts the data of one or more runs and the viewer into one page.

#include "cli/diff/diff.h"

namespace jitscope::cli {

struct PageOptions {
  std::string output;
  bool with_source = true;
  size_t old_runs = 0;                // If there are any, the others are compared with them.
  DiffKind compared = DiffKind::any;  // The comparison that the page opens on.
  bool prints_warnings = false;
};

// The page shows the last run. A run without inputs is another snapshot in the first run's files.
void write_page(std::span<DiffSide> runs, const PageOptions& options);

}  // namespace jitscope::cli
