#include "cli/top.h"

#include <algorithm>

#include "analysis/measures.h"
#include "cli/report.h"
#include "format/error.h"

namespace jitscope::cli {

using namespace analysis;

int run_top(const ReportOptions& report, const TopOptions& options) {
  Profile profile = open_profile(report);
  const uint64_t samples = sample_count(profile);
  condense_samples(profile);
  const Attribution attribution(profile);
  Top top{profile,
          report,
          options,
          attribution,
          samples,
          total_time(profile),
          time_by(profile, [&](const Sample& sample) { return attribution.tier_of(sample); }),
          hot_spots(profile, attribution, options.lines ? Granularity::line : Granularity::function)};

  const bool has_managed_code = std::any_of(top.rows.begin(), top.rows.end(), [&](const HotSpot& row) {
    return profile.functions[row.function].kind == FunctionKind::managed;
  });
  const TreeFrames frames =
      options.native || report.json || !has_managed_code ? TreeFrames::all : TreeFrames::managed;
  if (options.tree) top.tree = call_tree(profile, frames);
  if (!options.callers.empty()) {
    top.tree = caller_tree(profile, match_functions(profile, options.callers), frames);
    if (top.tree.empty()) throw Error("no sampled function matches " + options.callers);
  }
  report.json ? print_top_json(top) : print_top_text(top);
  return 0;
}

}  // namespace jitscope::cli
