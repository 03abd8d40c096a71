#include "cli/cpu/top.h"

#include <algorithm>

#include "analysis/model/measures.h"
#include "base/error.h"
#include "cli/common/report.h"
#include "cli/common/terminal.h"

namespace jitscope::cli {

using namespace analysis;

constexpr size_t kCallerRows = 80;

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
  bool is_cut = false;
  if (!options.callers.empty()) {
    const TreeLimit limit{report.limit.value_or(report.json ? SIZE_MAX : kCallerRows), !report.json};
    CallerTree callers = caller_tree(profile, match_functions(profile, options.callers), frames, limit);
    is_cut = callers.is_cut;
    top.tree = std::move(callers.rows);
    if (top.tree.empty() && !is_cut) throw Error("no sampled function matches " + options.callers);
  }
  report.json ? print_top_json(top) : print_top_text(top);
  if (is_cut && !report.json) print_line("  smaller rows are left out; see --limit and --focus");
  return 0;
}

}  // namespace jitscope::cli
