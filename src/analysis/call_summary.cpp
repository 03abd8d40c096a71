#include "analysis/call_summary.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace jitscope::analysis {

CallSummary summarize_calls(const Profile& profile) {
  CallSummary summary;
  std::map<FunctionId, CallRow> rows;
  std::map<std::pair<std::optional<FunctionId>, FunctionId>, CallLink> links;
  for (const CallTotal& entry : profile.call_totals) rows[entry.function].total += entry.total;
  for (const CallCount& entry : profile.calls) {
    rows[entry.callee].calls += entry.calls;
    rows[entry.callee].self += entry.self;
    CallLink& link = links[{entry.caller, entry.callee}];
    link.calls += entry.calls;
    link.total += entry.total;
  }
  for (const auto& [ends, link] : links) {
    const auto [caller, callee] = ends;
    rows[callee].callers.push_back({caller, link.calls, link.total});
    if (caller) rows[*caller].callees.push_back({callee, link.calls, link.total});
  }

  const auto is_longer = [](const CallLink& a, const CallLink& b) {
    return std::tie(a.total, a.calls) > std::tie(b.total, b.calls);
  };
  for (auto& [function, row] : rows) {
    if (!profile.is_in_focus(function)) continue;
    row.function = function;
    row.total = std::max(row.total, row.self);  // They are rounded apart.
    std::stable_sort(row.callers.begin(), row.callers.end(), is_longer);
    std::stable_sort(row.callees.begin(), row.callees.end(), is_longer);
    summary.calls += row.calls;
    summary.time += row.self;
    summary.rows.push_back(std::move(row));
  }
  std::stable_sort(summary.rows.begin(), summary.rows.end(), [](const CallRow& a, const CallRow& b) {
    return std::tie(a.self, a.calls) > std::tie(b.self, b.calls);
  });
  return summary;
}

format::CallRepairs total_repairs(const Profile& profile) {
  format::CallRepairs total;
  for (const Process& process : profile.processes) {
    if (!process.tracing) continue;
    total.unwound += process.tracing->repairs.unwound;
    total.unmatched += process.tracing->repairs.unmatched;
    total.untimed += process.tracing->repairs.untimed;
  }
  return total;
}

}  // namespace jitscope::analysis
