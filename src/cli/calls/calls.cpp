#include "cli/calls/calls.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "cli/common/report.h"
#include "cli/common/terminal.h"

namespace jitscope::cli {

using namespace analysis;

std::vector<std::string> untraced_notes(const Profile& profile) {
  constexpr size_t kListed = 5;
  std::vector<std::string> notes;
  for (const Untraced& code : profile.untraced) {
    if (notes.size() == kListed) {
      notes.push_back(fmt::format("not traced: {} more; `jitscope calls --json` lists all",
                                  number_text(profile.untraced.size() - kListed)));
      break;
    }
    notes.push_back(fmt::format("not traced: {}{}: {}", code.name.empty() ? "" : code.name + " at ",
                                place_text(code.file, code.line), code.reason));
  }
  return notes;
}

std::vector<std::string> repair_notes(const Profile& profile) {
  const format::CallRepairs repairs = total_repairs(profile);
  std::vector<std::string> notes;
  if (repairs.unwound > 0) {
    notes.push_back(count_text(repairs.unwound, "call") +
                    " had no exit, as after a longjmp, and ended at a later traced event");
  }
  if (repairs.unmatched > 0) {
    notes.push_back(count_text(repairs.unmatched, "exit") +
                    " had no open call, as after a switch of stacks; counts are not affected");
  }
  return notes;
}

bool any_process(const Profile& profile, bool (*matches)(const format::CallTracing&)) {
  return std::any_of(profile.processes.begin(), profile.processes.end(),
                     [&](const Process& process) { return process.tracing && matches(*process.tracing); });
}

Nanos greatest(const Profile& profile, Nanos format::CallTracing::*member) {
  Nanos most = 0;
  for (const Process& process : profile.processes)
    most = std::max(most, process.tracing ? *process.tracing.*member : 0);
  return most;
}

Function other_end(const Profile& profile, const CallLink& link) {
  return link.function ? profile.functions[*link.function] : Function{.name = "[root]"};
}

int run_calls(const ReportOptions& report, const CallsOptions& options) {
  const Profile profile = open_profile(report, {{.timeline = options.timeline}});
  if (!any_process(profile, [](const auto& /*tracing*/) { return true; })) {
    throw Error(fmt::format("{} has no calls; make one with `jitscope record --calls`", report.name()));
  }
  if (options.timeline && !any_process(profile, [](const auto& tracing) { return tracing.timeline; })) {
    throw Error(
        fmt::format("{} has no timeline; make one with `jitscope record --calls-timeline`", report.name()));
  }
  if (has_only_counts(profile) && (options.tree || !options.callers.empty() || !options.callees.empty()))
    throw Error(fmt::format("{} has no callers; record without --counts-only", report.name()));
  if (report.selection.has_range() && (report.json || !options.timeline)) print_warning(kCallsInRangeWarning);
  for (const std::string& note : repair_notes(profile)) print_notice(note);
  if (!report.json) {
    for (const std::string& note : untraced_notes(profile)) print_notice(note);
  }
  (report.json ? print_calls_json : print_calls_text)(profile, summarize_calls(profile), report, options);
  return 0;
}

}  // namespace jitscope::cli
