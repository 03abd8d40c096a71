#include "cli/cpu/top.h"

#include <algorithm>

#include "analysis/cpu/test_files.h"
#include "analysis/model/measures.h"
#include "base/error.h"
#include "cli/common/report.h"
#include "cli/common/terminal.h"

namespace jitscope::cli {

using namespace analysis;

constexpr size_t kCallerRows = 80;
// The whole tree can have a row for each pair of frames in a stack.
constexpr size_t kCallerRowsInJson = 100'000;

int run_top(const ReportOptions& report, const TopOptions& options) {
  Inputs inputs = open_inputs(report);
  Profile profile = load_inputs(inputs, report);
  const bool gives_advice = !report.json && !options.tree && !options.lines && !options.native &&
                            options.callers.empty() && options.by == GroupBy::function;
  EventLoops loops = gives_advice ? find_stalls(profile) : EventLoops();
  const std::optional<TestFiles> tests = options.by_test ? std::optional(TestFiles(profile)) : std::nullopt;
  if (tests && tests->empty())
    throw Error(report.name() + " ran no test file, such as NAME.test.js, NAME.spec.ts or one in __tests__");
  narrow_stalls(loops, profile, narrow(profile, report.selection));
  const uint64_t samples = sample_count(profile);
  std::vector<GroupTime> groups = tests ? tests->times(profile) : std::vector<GroupTime>();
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
  top.stalls = std::move(loops.stalls);
  if (options.by != GroupBy::function)
    top.groups = tests ? std::move(groups) : group_times(profile, attribution, options.by);

  const bool has_managed_code = std::any_of(top.rows.begin(), top.rows.end(), [&](const HotSpot& row) {
    return profile.functions[row.function].kind == FunctionKind::managed;
  });
  const TreeFrames frames =
      options.native || report.json || !has_managed_code ? TreeFrames::all : TreeFrames::managed;
  top.hides_native = frames == TreeFrames::managed;
  if (options.tree) top.tree = call_tree(profile, frames);
  if (!options.callers.empty()) {
    const TreeLimit limit{report.limit.value_or(report.json ? kCallerRowsInJson : kCallerRows),
                          !report.json || !report.limit};
    CallerTree callers = caller_tree(profile, match_functions(profile, options.callers), frames, limit);
    top.is_tree_cut = callers.is_cut;
    top.tree = std::move(callers.rows);
    if (top.tree.empty() && !top.is_tree_cut) throw Error("no sampled function matches " + options.callers);
  }
  report.json ? print_top_json(top) : print_top_text(top);
  if (top.is_tree_cut && !report.json) print_line("  smaller rows are left out; see --limit and --focus");
  if (top.is_tree_cut && report.json && !report.limit)
    print_warning("only the largest " + count_text(kCallerRowsInJson, "caller") +
                  " are listed; see --limit and --focus");
  return 0;
}

}  // namespace jitscope::cli
