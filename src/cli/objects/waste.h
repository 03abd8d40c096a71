#pragma once

// `lifetimes --waste`.

#include "analysis/objects/allocation_sites.h"
#include "cli/common/report.h"

namespace jitscope::cli {

int run_waste(const ReportOptions& report, analysis::Grouping grouping);

}  // namespace jitscope::cli
