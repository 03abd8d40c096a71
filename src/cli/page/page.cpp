#include "cli/page/page.h"

#include <fmt/format.h>

#include "analysis/cpu/hot_spots.h"
#include "analysis/model/health.h"
#include "analysis/model/marker_range.h"
#include "base/agent_folder.h"
#include "base/error.h"
#include "cli/common/output.h"
#include "cli/common/sharing.h"
#include "cli/common/terminal.h"
#include "cli/page/changes.h"
#include "cli/page/heap.h"
#include "cli/page/objects.h"
#include "cli/page/scope.h"
#include "cli/page/sections.h"
#include "interop/io/gzip.h"
#include "symbols/base64.h"

namespace jitscope::cli {
namespace {

using namespace analysis;

// The policy makes sure that the page asks no server for anything. Names from the program are all in the
// data, which is in base 64, so none can end an element. The script replaces the notice, which a cut file
// therefore keeps.
constexpr std::string_view kPage = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>jitscope</title>
<style>{}</style>
<body>
<p id="unread">This page is still loading. If it stays like this, the file was cut short, or JavaScript is off.</p>
<script type="application/gzip" id="data">{}</script>
<script>{}</script>
</html>
)";

std::string read_part(const char* name) {
  const std::string path = agent_folder() / name;
  auto content = read_file(path);
  if (!content)
    throw Error(fmt::format("cannot read {}: {}; a build without esbuild has no viewer, so run scripts/build",
                            path, errno_text()));
  return std::move(*content);
}

bool is_snapshot_file(const DiffSide& run) {
  return run.inputs.size() == 1 && run.inputs[0].kind() == InputFile::Kind::heap_snapshot;
}

// Its `warnings` are all of them.
Profile read_run(DiffSide& run, const PageOptions& options, LifeSink* lives) {
  if (is_snapshot_file(run)) {
    return {.session = {.command = {run.report.name()}},
            .file = {.ended = true},
            .imported_from = "heap snapshot",
            .has_times = false};
  }
  // A comparison needs every object, as the report of `diff` does.
  const size_t most_traced = options.old_runs > 0 ? SIZE_MAX : kMostTracedObjects;
  Profile profile = read_inputs(
      run.inputs, run.report,
      {.parts = {.allocations = true, .lives = lives, .native = true, .traced_allocations = most_traced},
       .prefers_time = true,
       .wants_allocations = options.compared == DiffKind::allocations});
  drop_traced_objects_at(most_traced, profile);
  profile.warnings = all_warnings(profile);
  if (const std::optional<std::string> warning = separate_runs_warning(run.inputs))
    profile.warnings.insert(profile.warnings.begin(), *warning);
  if (!options.prints_warnings) return profile;
  for (const std::string& warning : profile.warnings) print_warning(warning);
  return profile;
}

void write_snapshots(PageWriter& json, std::span<DiffSide> runs, std::span<Profile> profiles) {
  std::vector<HeapRun> heaps;
  for (size_t i = 0; i < runs.size(); ++i) {
    const size_t file = runs[i].inputs.empty() ? 0 : i;
    heaps.push_back(
        {runs[file].inputs, is_snapshot_file(runs[file]) ? nullptr : &profiles[file], runs[i].report});
  }
  for (const std::string& warning : write_heaps(json, heaps))
    print_warning(profiles.back().warnings.emplace_back(warning));
}

// The warnings of the other runs come last, each with the name of its file.
std::vector<std::string> warnings_of(std::span<const DiffSide> runs, std::span<const Profile> profiles) {
  std::vector<std::string> warnings = profiles.back().warnings;
  for (size_t i = 0; i + 1 < profiles.size(); ++i) {
    for (const std::string& warning : profiles[i].warnings)
      warnings.push_back(runs[i].report.name() + ": " + warning);
  }
  return warnings;
}

void write_data(PageWriter& json, std::span<DiffSide> runs, const PageOptions& options) {
  const ReportOptions& report = runs.back().report;
  const std::span files = runs.back().inputs.empty() ? runs.first(1) : runs;
  PageObjects objects(report.selection);
  std::vector<Profile> profiles;
  for (DiffSide& run : files)
    profiles.push_back(read_run(run, options, &run == &files.back() ? &objects : nullptr));
  Profile& profile = profiles.back();
  EventLoops loops = find_stalls(profile);
  const Nanos unfiltered = total_time(profile);
  const std::vector<bool> threads = select_threads(profile, report.selection);
  if (profile.has_times && report.selection.has_markers()) {
    for (const std::string& notice : resolve_markers(profile, report.selection).notices)
      profile.add_warning(notice);
  }
  write_snapshots(json, runs, profiles);

  std::vector<SetAside> blocks;
  Selection range;  // In the end, that of the last run.
  for (size_t i = 0; i < profiles.size(); ++i) {
    if (!is_snapshot_file(files[i])) range = narrow(profiles[i], report.selection);
    blocks.push_back(set_native_aside(profiles[i]));
  }
  narrow_stalls(loops, profile, range);
  const PageChanges changes(files, profiles, blocks, options.old_runs);
  // The filter can repeat an argument of the program, so it is redacted as a warning is.
  profile.warnings.push_back(filter_text(range));
  for (Profile& each : profiles) each = for_sharing(std::move(each), report);
  json.field("filter", profile.warnings.back());
  profile.warnings.pop_back();

  PageNames names(profile);
  json.field("title", title_of(runs, profile, options.old_runs));
  json.field("opening", name_in_page(options.compared));
  json.field("unfiltered", profile.measure.amount(unfiltered));
  json.field("redacted", !report.include_sensitive);
  json.values("warnings", warnings_of(files, profiles));
  write_identity(json, profile, threads);
  write_samples(json, profile, names);
  write_advice(json, profile);
  write_events(json, profile, names);
  write_loops(json, loops, names);
  write_calls(json, profile, report.selection, names);
  write_resident_sizes(json, profile);
  objects.write(json, profile, names);
  exchange(profile, blocks.back());
  json.object("native", [&] { PageObjects(report.selection).write(json, profile, names); });
  changes.write(json, names);
  names.write(json, options.with_source);
}

}  // namespace

void write_page(std::span<DiffSide> runs, const PageOptions& options) {
  const std::string style = read_part("viewer.css");
  const std::string script = read_part("viewer.js");
  PageWriter json;
  json.object([&] { write_data(json, runs, options); });
  write_output(options.output, [&](const Write& write) {
    write(fmt::format(kPage, style, symbols::base64_encode(interop::gzip(json.take_bytes())), script));
  });
}

}  // namespace jitscope::cli
