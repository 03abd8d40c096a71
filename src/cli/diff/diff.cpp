#include "cli/diff/diff.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "analysis/model/measures.h"
#include "analysis/objects/native_blocks.h"
#include "base/error.h"
#include "cli/common/output.h"
#include "cli/common/sharing.h"
#include "cli/common/terminal.h"
#include "cli/diff/diff_output.h"
#include "cli/page/page.h"
#include "interop/collapsed/flame_svg.h"

namespace jitscope::cli {
namespace {

using namespace analysis;

// It uses the profiles up.
void write_flames(const Subject& subject, std::vector<Profile>& profiles, const std::string& title,
                  const ReportOptions& report, const std::string& path) {
  for (Profile& profile : profiles) {
    if (subject.what == Compared::allocations && !profile.is_imported())
      weigh_by(profile, shows_native(profile) ? "native_alloc_space" : "alloc_space");
  }
  // Functions are matched by their whole names.
  const FunctionMatcher matcher({profiles, subject.old_runs});
  profiles.back() = for_sharing(std::move(profiles.back()), report);
  std::vector<FlameTree> trees;
  trees.reserve(profiles.size());
  for (const Profile& profile : profiles)
    trees.push_back(subject.what == Compared::calls ? flames_of_calls(profile) : flames_of_samples(profile));
  const std::string picture =
      interop::flame_svg(profiles.back(), compare_flames(std::move(trees), subject.old_runs, matcher),
                         {subject.title + ": " + title, subject.unit, true});
  write_output(path, [&](const Write& write) { write(picture); });
}

// A run that counts twice would make the spread look smaller than it is.
void refuse_repeats(std::span<const std::string> files) {
  std::error_code ignored;
  for (size_t i = 0; i < files.size(); ++i) {
    for (size_t earlier = 0; earlier < i; ++earlier) {
      if (files[i] == files[earlier] || std::filesystem::equivalent(files[i], files[earlier], ignored))
        throw Error(files[i] + " is named twice on one side; each run must be a recording of its own");
    }
  }
}

int judge(const Subject& subject, const Comparison& comparison, std::optional<double> limit) {
  const double old_total = comparison.total.before.value;
  const auto fails = [&](const Change& change) {
    return change.is_real() && is_above(change.difference(), old_total, limit);
  };
  if (fails(comparison.total))
    return report_regression("the total", comparison.total.difference(), old_total, *limit);
  for (const ChangeRow& row : comparison.rows) {
    if (fails(row.change))
      return report_regression(row.function.name, row.change.difference(), old_total, *limit);
  }
  if (is_above(comparison.total.difference(), old_total, limit))
    print_warning(subject.has_spread() ? "the total is above the limit, but the runs differ too much to tell "
                                         "that from noise; add more runs"
                                       : "the total is above the limit, but there are too few samples to "
                                         "tell that from noise; record for "
                                         "longer");
  return 0;
}

bool is_page(const std::string& output) { return output.ends_with(".html") || output.ends_with(".htm"); }

}  // namespace

int report_regression(std::string_view what, double growth, double old_total, double limit) {
  print_notice(old_total > 0 ? fmt::format("{} grew by {:.1f}% of the old total, and --fail-above is {}%",
                                           what, 100 * growth / old_total, limit)
                             : fmt::format("{} grew, and the old total is 0", what));
  return kRegression;
}

int run_diff(const ReportOptions& report, const DiffOptions& options) {
  refuse_repeats(options.old_runs);
  refuse_repeats(options.new_runs);
  std::vector<std::string> files = options.old_runs;
  files.insert(files.end(), options.new_runs.begin(), options.new_runs.end());
  const bool is_one_file = files.empty() && options.new_file.empty();
  if (files.empty()) files = {options.old_file, is_one_file ? options.old_file : options.new_file};
  protect_inputs(files, options.output);
  std::vector<DiffSide> sides(files.size());
  for (size_t run = 0; run < sides.size(); ++run) {
    sides[run].report = report;
    sides[run].report.files = {files[run]};
    if (run == 0 || !is_one_file) sides[run].inputs = open_inputs(sides[run].report);
    // The page needs more of each file than the report does, so it reads them again.
    if (is_page(options.output) && !sides[run].inputs.empty()) sides[run].inputs[0].keep();
  }
  const size_t old_runs = std::max<size_t>(options.old_runs.size(), 1);
  const auto write_page_of = [&](DiffKind kind) {
    write_page(sides, {.output = options.output,
                       .with_source = !options.no_source,
                       .old_runs = old_runs,
                       .compared = kind});
  };
  const auto compare_heaps = [&] {
    if (!is_page(options.output)) return diff_heaps(sides[0], sides[1], options);
    DiffOptions as_text = options;
    as_text.output.clear();
    const int status = diff_heaps(sides[0], sides[1], as_text);
    write_page_of(DiffKind::heap);
    return status;
  };

  const auto is_snapshot = [](const DiffSide& side) {
    return side.inputs[0].kind() == InputFile::Kind::heap_snapshot;
  };
  const bool is_open = options.kind == DiffKind::any && report.sample_index.empty();
  const bool may_compare_heaps = sides.size() == 2 && options.by == GroupBy::function;
  if (options.kind == DiffKind::heap || (is_open && (is_one_file || !options.snapshots.empty() ||
                                                     std::any_of(sides.begin(), sides.end(), is_snapshot)))) {
    if (!may_compare_heaps)
      throw Error("heap snapshots are compared one with one and by type; leave out --by and the other runs");
    return compare_heaps();
  }
  if (is_one_file) throw Error("only heap snapshots can be compared within one file; name OLD and NEW");

  const bool by_objects = options.kind == DiffKind::allocations;
  const interop::ReadOptions wishes{
      .parts = {.allocations = by_objects, .native = options.kind == DiffKind::native_allocations},
      .prefers_time = true,
      .wants_allocations = by_objects};
  std::vector<Profile> profiles;
  profiles.reserve(sides.size());
  for (DiffSide& side : sides) profiles.push_back(load_inputs(side.inputs, side.report, wishes));
  const auto all_have = [&](auto has) {
    return is_open && std::all_of(profiles.begin(), profiles.end(), has);
  };
  if (may_compare_heaps && all_have([](const Profile& profile) { return !profile.snapshots.empty(); })) {
    profiles.clear();
    return compare_heaps();
  }
  for (Profile& profile : profiles) {
    if (SetAside blocks = set_native_aside(profile); wishes.parts.native) exchange(profile, blocks);
    narrow(profile, report.selection);
  }
  const Subject subject = common_subject(options.kind, options.by, {profiles, old_runs}, sides);

  const Comparison comparison = compare({profiles, subject.old_runs}, subject.what, subject.by);
  const std::string title = sides_text(sides, old_runs);
  if (!is_standard_output(options.output)) {
    if (!report.json) print_line("From " + title);
    (report.json ? print_diff_json : print_diff_text)(subject, comparison, report);
    std::fflush(stdout);
  }
  if (all_have(has_calls)) print_notice("both have calls too; compare those with --calls");
  if (all_have(has_allocations)) print_notice("both have allocations too; compare those with --allocs");
  if (all_have(has_native_blocks))
    print_notice("both have native allocations too; compare those with --native-allocs");
  const int status = judge(subject, comparison, options.fail_above);
  if (is_page(options.output)) {
    profiles.clear();
    write_page_of(options.kind == DiffKind::any ? DiffKind::samples : options.kind);
  } else if (!options.output.empty()) {
    write_flames(subject, profiles, title, report, options.output);
  }
  return status;
}

}  // namespace jitscope::cli
