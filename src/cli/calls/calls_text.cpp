#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "cli/calls/calls.h"
#include "cli/common/report.h"
#include "cli/common/terminal.h"

namespace jitscope::cli {
namespace {

using namespace analysis;
using Callees = CallTreeLine::Callees;

constexpr size_t kTextRows = 25;
constexpr size_t kTextLinkRows = 5;
constexpr size_t kTextSlices = 50;
constexpr size_t kTextTreeLines = 80;
constexpr size_t kNameWidth = 48;
constexpr size_t kMaxIndent = 20;

void print_rest(const CallSummary& summary, size_t shown) {
  if (shown < summary.rows.size())
    print_line(
        fmt::format("and {}; --limit shows more", count_text(summary.rows.size() - shown, "other function")));
}

void print_counts(const Profile& profile, const CallSummary& summary, const ReportOptions& report) {
  print_heading(fmt::format("{} of {}", count_text(summary.calls, "call"),
                            count_text(summary.rows.size(), "function")));
  Table table({">share", ">calls", "function", "where"});
  const auto shown = first_rows(summary.rows, report, kTextRows);
  for (const CallRow& row : shown) {
    const Function& function = profile.functions[row.function];
    table.add({percent_text(row.calls, summary.calls), number_text(row.calls),
               shorten(function.name, kNameWidth), place_text(function.file, function.line)});
  }
  print_line();
  table.print();
  print_rest(summary, shown.size());
}

void print_rows(const Profile& profile, const CallSummary& summary, const ReportOptions& report) {
  Table table({">self", ">time", ">total", ">calls", ">median", ">p99", ">longest", "function", "where"});
  const auto shown = first_rows(summary.rows, report, kTextRows);
  for (const CallRow& row : shown) {
    const Function& function = profile.functions[row.function];
    const auto time = [&](Nanos CallTimes::*member) {
      return row.times ? duration_text(*row.times.*member) : "";
    };
    table.add({percent_text(row.self, summary.time), duration_text(row.self), duration_text(row.total),
               number_text(row.calls), time(&CallTimes::p50), time(&CallTimes::p99),
               time(&CallTimes::longest), shorten(function.name, kNameWidth),
               place_text(function.file, function.line)});
  }
  print_line();
  table.print();
  print_rest(summary, shown.size());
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

void print_tree(const Profile& profile, const CallSummary& summary, const ReportOptions& report) {
  // Small branches give way, so that what is shown is the top of the whole tree.
  std::vector<CallTreeLine> lines = tree_of(summary);
  const size_t all = lines.size();
  const size_t most = report.limit.value_or(kTextTreeLines);
  for (Nanos least = summary.time / 10'000 + 1; lines.size() > most && least < summary.time;
       least += least / 4 + 1)
    lines = tree_of(summary, least);

  Table table({">total", ">time", ">calls", "function", "where"});
  std::set<Callees> marks;
  for (const CallTreeLine& line : first_rows(lines, report, kTextTreeLines)) {
    const Function function = other_end(profile, line.link);
    marks.insert(line.callees);
    table.add({percent_text(line.link.total, summary.time), duration_text(line.link.total),
               number_text(line.link.calls),
               std::string(std::min<size_t>(line.depth, 2 * kMaxIndent), ' ') +
                   shorten(function.name, kNameWidth) +
                   (line.callees == Callees::merged      ? " *"
                    : line.callees == Callees::elsewhere ? " ^"
                                                         : ""),
               place_text(function.file, function.line)});
  }
  print_line();
  table.print();
  if (const size_t hidden = all - std::min(lines.size(), most); hidden > 0)
    print_line(fmt::format("and {}; --limit shows more", count_text(hidden, "smaller line")));
  if (marks.contains(Callees::merged))
    print_line("* It has other callers too, and the lines below it are for all of them.");
  if (marks.contains(Callees::elsewhere)) print_line("^ What it calls is shown where it has a *.");
}

void print_timeline(const Profile& profile, const ReportOptions& report) {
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

}  // namespace

void print_calls_text(const Profile& profile, const CallSummary& summary, const ReportOptions& report,
                      const CallsOptions& options) {
  print_processes(profile);
  if (options.timeline) {
    const Nanos least =
        std::max(greatest(profile, &format::CallTracing::min_duration), report.selection.min_duration);
    print_heading(count_text(profile.slices.size(), "call") +
                  (least > 0 ? " of at least " + duration_text(least) : "") + " on the timeline");
    return print_timeline(profile, report);
  }
  if (summary.rows.empty()) return print_line("No traced call ran in the selected part of the recording.");
  if (has_only_counts(profile)) return print_counts(profile, summary, report);
  const Nanos cost = greatest(profile, &format::CallTracing::cost);
  print_heading(fmt::format(
      "{} of {} took {}, with waiting and {}", count_text(summary.calls, "call"),
      count_text(summary.rows.size(), "function"), duration_text(summary.time),
      cost == 0 ? "the cost of tracing" : fmt::format("less {} a call for tracing", duration_text(cost))));
  if (options.tree) return print_tree(profile, summary, report);
  if (!options.callers.empty())
    print_links(profile, summary, report, options.callers, "Callers of", &CallRow::callers);
  if (!options.callees.empty())
    print_links(profile, summary, report, options.callees, "Called by", &CallRow::callees);
  if (options.callers.empty() && options.callees.empty()) print_rows(profile, summary, report);
}

}  // namespace jitscope::cli
