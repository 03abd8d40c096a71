#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "analysis/events/gc_summary.h"
#include "cli/common/report.h"
#include "cli/common/terminal.h"
#include "cli/events/unrecorded.h"

namespace jitscope::cli {
namespace {

using namespace analysis;

constexpr size_t kLongestShown = 10;

void print_gc_json(const Profile& profile, const Unrecorded& unrecorded, const ReportOptions& report) {
  JsonWriter json;
  json.object([&] {
    json.field("recorded", !unrecorded.is_everywhere);
    write_unrecorded(json, profile, {&unrecorded, 1});
    json.objects("summary", summarize_gc(profile), [&](const PauseStatistics& pauses) {
      json.field("kind", pauses.kind);
      json.field("count", pauses.count);
      json.field("total_ns", pauses.total);
      json.field("p50_ns", pauses.p50);
      json.field("p90_ns", pauses.p90);
      json.field("p99_ns", pauses.p99);
      json.field("max_ns", pauses.max);
    });
    json.objects("rows", first_rows(profile.pauses, report), [&](const GcPause& pause) {
      json.field("start_ns", pause.time);
      json.field("duration_ns", pause.duration);
      json.field("kind", profile.texts[pause.kind]);
      json.field("reason", profile.texts[pause.reason]);
      json.field("pid", profile.pid_of(pause.thread));
      json.field("tid", profile.threads[pause.thread].tid);
    });
  });
  print_json(json);
}

void print_gc_text(const Profile& profile, const Unrecorded& unrecorded, const ReportOptions& report) {
  const std::vector<PauseStatistics> summary = summarize_gc(profile);
  if (summary.empty()) {
    print_unrecorded(profile, {&unrecorded, 1});
    if (unrecorded.is_everywhere) return;
    return print_line(fmt::format("{} reported no garbage collection in the selected part of the recording.",
                                  unrecorded.processes.empty() ? "The runtime" : "The other processes"));
  }
  std::set<ThreadId> threads;
  for (const GcPause& pause : profile.pauses) threads.insert(pause.thread);
  print_processes(profile);
  print_heading(fmt::format("{} took {}{}; the recording lasts {}", count_text(summary.back().count, "pause"),
                            duration_text(summary.back().total),
                            threads.size() > 1 ? ", summed over " + count_text(threads.size(), "thread") : "",
                            duration_text(profile.duration)));
  print_unrecorded(profile, {&unrecorded, 1});
  Table kinds({"kind", ">count", ">total", ">p50", ">p90", ">p99", ">max"});
  for (const PauseStatistics& row : summary) {
    kinds.add({std::string(row.kind), std::to_string(row.count), duration_text(row.total),
               duration_text(row.p50), duration_text(row.p90), duration_text(row.p99),
               duration_text(row.max)});
  }
  kinds.print();

  std::vector<GcPause> pauses = profile.pauses;
  std::stable_sort(pauses.begin(), pauses.end(),
                   [](const GcPause& a, const GcPause& b) { return a.duration > b.duration; });
  Table longest({">pause", ">at", "kind", "reason", ">pid", "thread"});
  for (const GcPause& pause : first_rows(pauses, report, kLongestShown)) {
    longest.add({duration_text(pause.duration), duration_text(pause.time), profile.texts[pause.kind],
                 profile.texts[pause.reason], std::to_string(profile.pid_of(pause.thread)),
                 profile.threads[pause.thread].name});
  }
  print_line();
  print_heading("Longest pauses");
  longest.print();
}

}  // namespace

int run_gc(const ReportOptions& report) {
  Inputs inputs = open_inputs(report);
  Profile profile = load_inputs(inputs, report, {});
  const Unrecorded unrecorded = find_unrecorded(profile, EventKind::collections, report.selection.pid);
  narrow(profile, report.selection);
  if (unrecorded.is_everywhere) require_recording(profile, report, "collections");
  (report.json ? print_gc_json : print_gc_text)(profile, unrecorded, report);
  return 0;
}

}  // namespace jitscope::cli
