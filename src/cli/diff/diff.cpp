#include "cli/diff/diff.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/calls/call_summary.h"
#include "analysis/model/measures.h"
#include "analysis/objects/native_blocks.h"
#include "base/error.h"
#include "cli/common/output.h"
#include "cli/common/sharing.h"
#include "cli/common/terminal.h"
#include "interop/collapsed/flame_svg.h"

namespace jitscope::cli {
namespace {

using namespace analysis;

constexpr size_t kRows = 20;
constexpr size_t kNameWidth = 44;

struct Subject {
  Compared what;
  const char* kind;
  std::string title;
  std::string unit;
  std::array<const char*, 2> details;  // The names of ChangeRow's.
};

bool has_calls(const Profile& profile) {
  return std::any_of(profile.processes.begin(), profile.processes.end(),
                     [](const Process& each) { return each.tracing.has_value(); });
}

bool has_allocations(const Profile& profile) { return !profile.allocation_periods.empty(); }

Subject subject_of(DiffKind kind, const Profile& profile, const DiffSide& side) {
  const auto require = [&](bool is_there, const char* things, const char* flag) {
    if (!is_there)
      throw Error(fmt::format("{} has no {}; record them with `jitscope record {} -- COMMAND`",
                              side.report.name(), things, flag));
  };
  if (kind == DiffKind::calls) {
    require(has_calls(profile), "calls", "--calls");
    return {Compared::calls, "calls", "Calls", std::string(Measure::kCount), {"self_ns", "total_ns"}};
  }
  if (kind == DiffKind::allocations) {
    require(has_allocations(profile), "allocations", "--allocs");
    return {
        Compared::allocations, "allocs", "Allocated bytes", std::string(Measure::kBytes), {"count", nullptr}};
  }
  if (kind == DiffKind::native_allocations) {
    require(shows_native(profile), "native allocations", "--native-allocs");
    return {Compared::allocations,
            "native_allocs",
            "Bytes from malloc",
            std::string(Measure::kBytes),
            {"count", nullptr}};
  }
  if (profile.samples.empty())
    throw Error(side.report.name() + " has no samples in the selection, so there is nothing to compare");
  const std::string& name = profile.measure.name;
  return {Compared::samples,
          "cpu",
          name == "cpu"       ? "CPU time"
          : name == "wall"    ? "Wall time"
          : name == "samples" ? "Samples"
                              : name,
          profile.measure.unit,
          {"self", "total"}};
}

std::string growth_text(const Change& change) {
  if (change.before.value == 0) return change.after.value == 0 ? "+0.0%" : "new";
  return change.after.value == 0 ? "gone"
                                 : fmt::format("{:+.1f}%", 100 * change.difference() / change.before.value);
}

void write_change(JsonWriter& json, const Change& change) {
  write_number(json, "old", change.before.value);
  write_number(json, "new", change.after.value);
  write_number(json, "change", change.difference());
  write_number(json, "noise", change.noise);
  json.field("significant", change.is_real());
}

void print_diff_json(const Subject& subject, const Comparison& comparison, const ReportOptions& report) {
  JsonWriter json;
  json.object([&] {
    json.field("kind", subject.kind);
    json.field("unit", subject.unit);
    write_change(json, comparison.total);
    json.objects("rows", first_rows(comparison.rows, report), [&](const ChangeRow& row) {
      if (subject.what == Compared::allocations) json.field("type", row.type);
      write_function(json, *row.function);
      write_change(json, row.change);
      for (size_t i = 0; i < subject.details.size() && subject.details[i] != nullptr; ++i) {
        write_number(json, std::string("old_") + subject.details[i], row.details[i][0]);
        write_number(json, std::string("new_") + subject.details[i], row.details[i][1]);
      }
    });
  });
  print_json(json);
}

void print_diff_text(const Subject& subject, const Comparison& comparison, const ReportOptions& report) {
  const auto text = [&](double amount) { return amount_text(amount, subject.unit); };
  const Change& total = comparison.total;
  print_heading(fmt::format("{}: {} to {} ({}){}", subject.title, text(total.before.value),
                            text(total.after.value), growth_text(total),
                            total.noise == 0
                                ? ""
                                : fmt::format(", {} the sampling noise of {}",
                                              total.is_real() ? "beyond" : "within", text(total.noise))));
  print_line();
  std::vector<ChangeRow> real = comparison.rows;
  std::erase_if(real, [](const ChangeRow& row) { return !row.change.is_real(); });
  const bool is_exact = subject.what == Compared::calls;
  if (real.empty())
    return print_line(is_exact ? "Each function was called as often in both."
                               : "No function changed by more than sampling can explain.");

  const bool has_types = subject.what == Compared::allocations;
  std::vector<std::string> headings = {">change",  ">",    ">old", ">new", is_exact ? ">self time" : ">noise",
                                       "function", "where"};
  if (has_types) headings.insert(headings.end() - 2, "type");
  const bool lacks_times = is_exact && subject.details[0] == nullptr;
  if (lacks_times) headings.erase(headings.end() - 3);
  Table table(headings);
  const auto shown = first_rows(real, report, kRows);
  for (const ChangeRow& row : shown) {
    const Change& change = row.change;
    std::vector<std::string> cells = {
        change_text(change.difference(), subject.unit),
        growth_text(change),
        text(change.before.value),
        text(change.after.value),
        is_exact ? change_text(row.details[0][1] - row.details[0][0], Measure::kTime) : text(change.noise),
        shorten(row.function->name, kNameWidth),
        place_text(*row.function)};
    if (has_types) cells.insert(cells.end() - 2, shorten(row.type, kNameWidth));
    if (lacks_times) cells.erase(cells.end() - 3);
    table.add(cells);
  }
  table.print();
  if (real.size() > shown.size())
    print_line(
        fmt::format("  and {}; see --limit", count_text(real.size() - shown.size(), "smaller change")));
  if (const size_t rest = comparison.rows.size() - real.size())
    print_line(fmt::format("  {} {}", count_text(rest, "other row"),
                           is_exact ? "did not change" : "stayed within their noise"));
}

void write_flames(const Subject& subject, Profile& before, Profile after, const std::string& title,
                  const ReportOptions& report, const std::string& path) {
  for (Profile* profile : {&before, &after}) {
    if (subject.what == Compared::allocations && !profile->is_imported())
      weigh_by(*profile, shows_native(*profile) ? "native_alloc_space" : "alloc_space");
  }
  // Functions are matched by their whole names.
  const FunctionMatcher matcher(before, after);
  const Profile shown = for_sharing(std::move(after), report);
  const auto flames_of = subject.what == Compared::calls ? flames_of_calls : flames_of_samples;
  FlameTree boxes = flames_of(shown);
  compare_flames(flames_of(before), boxes, matcher);
  const std::string picture =
      interop::flame_svg(shown, boxes, {subject.title + ": " + title, subject.unit, true});
  write_output(path, [&](const Write& write) { write(picture); });
}

int judge(const Comparison& comparison, std::optional<double> limit) {
  const double old_total = comparison.total.before.value;
  const auto fails = [&](const Change& change) {
    return change.is_real() && is_above(change.difference(), old_total, limit);
  };
  if (fails(comparison.total))
    return report_regression("the total", comparison.total.difference(), old_total, *limit);
  for (const ChangeRow& row : comparison.rows) {
    if (fails(row.change))
      return report_regression(row.function->name, row.change.difference(), old_total, *limit);
  }
  if (is_above(comparison.total.difference(), old_total, limit))
    print_warning(
        "the total is above the limit, but there are too few samples to tell that from noise; record for "
        "longer");
  return 0;
}

}  // namespace

int report_regression(std::string_view what, double growth, double old_total, double limit) {
  print_notice(old_total > 0 ? fmt::format("{} grew by {:.1f}% of the old total, and --fail-above is {}%",
                                           what, 100 * growth / old_total, limit)
                             : fmt::format("{} grew, and the old total is 0", what));
  return kRegression;
}

int run_diff(const ReportOptions& report, const DiffOptions& options) {
  const bool is_one_file = options.new_file.empty();
  protect_inputs(std::array{options.old_file, options.new_file}, options.output);
  DiffSide before{report};
  DiffSide after{report};
  before.report.files = {options.old_file};
  after.report.files = {is_one_file ? options.old_file : options.new_file};
  before.inputs = open_inputs(before.report);
  if (!is_one_file) after.inputs = open_inputs(after.report);

  const auto is_snapshot = [](const DiffSide& side) {
    return side.inputs[0].kind() == InputFile::Kind::heap_snapshot;
  };
  const bool is_open = options.kind == DiffKind::any && report.sample_index.empty();
  if (options.kind == DiffKind::heap ||
      (is_open && (is_one_file || !options.snapshots.empty() || is_snapshot(before) || is_snapshot(after))))
    return diff_heaps(before, after, options);
  if (is_one_file) throw Error("only heap snapshots can be compared within one file; name OLD and NEW");

  const bool by_objects = options.kind == DiffKind::allocations;
  const interop::ReadOptions wishes{
      .parts = {.allocations = by_objects, .native = options.kind == DiffKind::native_allocations},
      .prefers_time = true,
      .wants_allocations = by_objects};
  Profile old_profile = load_inputs(before.inputs, before.report, wishes);
  Profile new_profile = load_inputs(after.inputs, after.report, wishes);
  if (is_open && !old_profile.snapshots.empty() && !new_profile.snapshots.empty())
    return diff_heaps(before, after, options);
  for (Profile* profile : {&old_profile, &new_profile}) {
    if (SetAside blocks = set_native_aside(*profile); wishes.parts.native) exchange(*profile, blocks);
  }
  narrow(old_profile, report.selection);
  narrow(new_profile, report.selection);
  const Subject old_subject = subject_of(options.kind, old_profile, before);
  Subject subject = subject_of(options.kind, new_profile, after);
  if (subject.what == Compared::calls && (has_only_counts(old_profile) || has_only_counts(new_profile)))
    subject.details = {};
  if (old_subject.title != subject.title || old_subject.unit != subject.unit) {
    throw Error(fmt::format(
        "{} measures {} ({}), and {} measures {} ({}); choose one that both have with --sample-index",
        before.report.name(), old_profile.measure.name, old_subject.unit, after.report.name(),
        new_profile.measure.name, subject.unit));
  }

  const Comparison comparison = compare(old_profile, new_profile, subject.what);
  const std::string title = fmt::format("{} to {}", before.report.name(), after.report.name());
  if (!is_standard_output(options.output)) {
    if (!report.json) print_line("From " + title);
    (report.json ? print_diff_json : print_diff_text)(subject, comparison, report);
    std::fflush(stdout);
  }
  if (is_open && has_calls(old_profile) && has_calls(new_profile))
    print_notice("both have calls too; compare those with --calls");
  if (is_open && has_allocations(old_profile) && has_allocations(new_profile))
    print_notice("both have allocations too; compare those with --allocs");
  if (is_open && has_native_blocks(old_profile) && has_native_blocks(new_profile))
    print_notice("both have native allocations too; compare those with --native-allocs");
  // The comparison points into the profiles, and the picture uses one up.
  const int status = judge(comparison, options.fail_above);
  if (!options.output.empty())
    write_flames(subject, old_profile, std::move(new_profile), title, report, options.output);
  return status;
}

}  // namespace jitscope::cli
