#include <fmt/core.h>

#include <algorithm>

#include "analysis/call_summary.h"
#include "cli/report.h"
#include "cli/terminal.h"
#include "format/error.h"

namespace jitscope::cli {
namespace {

using namespace analysis;

constexpr size_t kTextRows = 25;
constexpr size_t kTextLinkRows = 5;
constexpr size_t kTextSlices = 50;
constexpr size_t kNameWidth = 48;

bool any_process(const Profile& profile, bool (*matches)(const format::CallTracing&)) {
  return std::any_of(profile.processes.begin(), profile.processes.end(),
                     [&](const Process& process) { return process.tracing && matches(*process.tracing); });
}

Function other_end(const Profile& profile, const CallLink& link) {
  return link.function ? profile.functions[*link.function] : Function{.name = "[root]"};
}

void write_links(JsonWriter& json, const char* key, const Profile& profile,
                 const std::vector<CallLink>& links) {
  json.objects(key, links, [&](const CallLink& link) {
    write_function(json, other_end(profile, link));
    json.field("calls", link.calls);
    json.field("total_ns", link.total);
  });
}

void print_as_json(const Profile& profile, const CallSummary& summary, const ReportOptions& report,
                   const CallsOptions& options) {
  const format::CallRepairs repairs = total_repairs(profile);
  const bool uses_system_clock =
      any_process(profile, [](const auto& tracing) { return tracing.clock == format::CallClock::system; });
  JsonWriter json;
  json.object([&] {
    json.field("calls", summary.calls);
    json.field("total_ns", summary.time);
    json.field("clock", uses_system_clock ? "system" : "cycle_counter");
    json.field("unwound", repairs.unwound);
    json.field("unmatched", repairs.unmatched);
    json.field("untimed", repairs.untimed);
    json.objects("rows", first_rows(summary.rows, report), [&](const CallRow& row) {
      write_function(json, profile.functions[row.function]);
      json.field("calls", row.calls);
      json.field("self_ns", row.self);
      json.field("total_ns", row.total);
      write_links(json, "callers", profile, row.callers);
      write_links(json, "callees", profile, row.callees);
    });
    if (!options.timeline) return;
    json.objects("timeline", first_rows(profile.slices, report), [&](const CallSlice& slice) {
      json.field("name", profile.functions[slice.function].name);
      json.field("start_ns", slice.time);
      json.field("duration_ns", slice.duration);
      json.field("depth", slice.depth);
      json.field("pid", profile.pid_of(slice.thread));
      json.field("tid", profile.threads[slice.thread].tid);
    });
  });
  print_json(json);
}

void print_rows(const Profile& profile, const CallSummary& summary, const ReportOptions& report) {
  Table table({">self", ">time", ">total", ">calls", ">self/call", "function", "where"});
  const auto shown = first_rows(summary.rows, report, kTextRows);
  for (const CallRow& row : shown) {
    const Function& function = profile.functions[row.function];
    table.add({percent_text(row.self, summary.time), duration_text(row.self), duration_text(row.total),
               number_text(row.calls), row.calls > 0 ? duration_text(row.self / row.calls) : "",
               shorten(function.name, kNameWidth), place_text(function.file, function.line)});
  }
  print_line();
  table.print();
  if (shown.size() < summary.rows.size()) {
    print_line(fmt::format("and {}; --limit shows more",
                           count_text(summary.rows.size() - shown.size(), "other function")));
  }
}

void print_links(const Profile& profile, const CallSummary& summary, const ReportOptions& report,
                 const std::string& pattern, const char* heading, std::vector<CallLink> CallRow::*links) {
  const std::vector<bool> matches = match_functions(profile, pattern);
  std::vector<CallRow> rows = summary.rows;
  std::erase_if(rows, [&](const CallRow& row) { return !matches[row.function]; });
  if (rows.empty()) throw Error(fmt::format("no traced function matches {}", pattern));
  for (const CallRow& row : first_rows(rows, report, kTextLinkRows)) {
    print_line();
    print_heading(fmt::format("{} {} ({}, {} in total)", heading,
                              shorten(profile.functions[row.function].name, kNameWidth),
                              count_text(row.calls, "call"), duration_text(row.total)));
    Table table({">total", ">calls", "function", "where"});
    for (const CallLink& link : row.*links) {
      const Function function = other_end(profile, link);
      table.add({duration_text(link.total), number_text(link.calls), shorten(function.name, kNameWidth),
                 place_text(function.file, function.line)});
    }
    table.empty() ? print_line("  none") : table.print();
  }
}

void print_timeline(const Profile& profile, const ReportOptions& report) {
  constexpr size_t kMaxIndent = 20;
  Table table({">at (us)", ">lasts", ">tid", "function"});
  const auto shown = first_rows(profile.slices, report, kTextSlices);
  for (const CallSlice& slice : shown) {
    table.add({fmt::format("{:.3f}", static_cast<double>(slice.time) / 1e3), duration_text(slice.duration),
               std::to_string(profile.threads[slice.thread].tid),
               std::string(2 * std::min<size_t>(slice.depth, kMaxIndent), ' ') +
                   shorten(profile.functions[slice.function].name, kNameWidth)});
  }
  print_line();
  table.print();
  if (shown.size() < profile.slices.size()) {
    print_line(fmt::format("and {}; --from, --focus and --limit show others",
                           count_text(profile.slices.size() - shown.size(), "later call")));
  }
}

void print_as_text(const Profile& profile, const CallSummary& summary, const ReportOptions& report,
                   const CallsOptions& options) {
  print_processes(profile);
  if (options.timeline) {
    print_heading(count_text(profile.slices.size(), "call") + " on the timeline");
    return print_timeline(profile, report);
  }
  if (summary.rows.empty()) return print_line("No traced call ran in the selected part of the recording.");
  print_heading(fmt::format("{} of {} took {}, with waiting and the cost of tracing",
                            count_text(summary.calls, "call"), count_text(summary.rows.size(), "function"),
                            duration_text(summary.time)));
  if (!options.callers.empty())
    print_links(profile, summary, report, options.callers, "Callers of", &CallRow::callers);
  if (!options.callees.empty())
    print_links(profile, summary, report, options.callees, "Called by", &CallRow::callees);
  if (options.callers.empty() && options.callees.empty()) print_rows(profile, summary, report);
}

void explain_repairs(const Profile& profile) {
  const format::CallRepairs repairs = total_repairs(profile);
  if (repairs.unwound > 0) {
    print_notice(count_text(repairs.unwound, "call") +
                 " had no exit, as after a longjmp, and ended at a later traced event");
  }
  if (repairs.unmatched > 0) {
    print_notice(count_text(repairs.unmatched, "exit") +
                 " had no open call, as after a switch of stacks; counts are not affected");
  }
}

}  // namespace

int run_calls(const ReportOptions& report, const CallsOptions& options) {
  const Profile profile = open_profile(report, {.timeline = options.timeline});
  if (!any_process(profile, [](const auto& /*tracing*/) { return true; })) {
    throw Error(fmt::format("{} has no calls; make one with `jitscope record --calls`", report.file));
  }
  if (options.timeline && !any_process(profile, [](const auto& tracing) { return tracing.timeline; })) {
    throw Error(
        fmt::format("{} has no timeline; make one with `jitscope record --calls-timeline`", report.file));
  }
  const bool has_span = report.selection.from != 0 || report.selection.to != UINT64_MAX;
  if (has_span && (report.json || !options.timeline)) {
    print_warning("counts are written once a second, so --from and --to are only that precise for them");
  }
  explain_repairs(profile);
  (report.json ? print_as_json : print_as_text)(profile, summarize_calls(profile), report, options);
  return 0;
}

}  // namespace jitscope::cli
