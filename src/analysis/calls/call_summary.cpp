#include "analysis/calls/call_summary.h"

#include <algorithm>
#include <map>
#include <queue>
#include <tuple>

namespace jitscope::analysis {
namespace {

void add_times(const Profile& profile, std::map<FunctionId, CallRow>& rows) {
  std::map<FunctionId, std::map<Nanos, uint64_t>> histograms;
  for (const CallDurations& entry : profile.call_durations) {
    std::optional<CallTimes>& times = rows[entry.function].times;
    times = CallTimes{.longest = std::max(entry.longest, times ? times->longest : 0)};
    for (const auto& [duration, count] : entry.counts) histograms[entry.function][duration] += count;
  }
  for (const auto& [function, histogram] : histograms) {
    CallTimes& times = *rows[function].times;
    double all = 0;
    for (const auto& [duration, count] : histogram) all += static_cast<double>(count);
    double below = 0;
    for (const auto& [duration, count] : histogram) {
      const Nanos value = std::min(duration, times.longest);
      if (below < 0.5 * all) times.p50 = value;
      if (below < 0.9 * all) times.p90 = value;
      if (below < 0.99 * all) times.p99 = value;
      below += static_cast<double>(count);
    }
  }
}

using Rows = std::map<FunctionId, const CallRow*>;

// The links from outside the summary: from code that is not traced, or not in focus.
std::vector<CallLink> roots_of(const CallSummary& summary, const Rows& rows) {
  std::vector<CallLink> roots;
  for (const CallRow& row : summary.rows) {
    CallLink root{row.function};
    for (const CallLink& link : row.callers) {
      if (link.function && rows.contains(*link.function)) continue;
      root.calls += link.calls;
      root.total += link.total;
    }
    root.total = std::min(root.total, row.total);
    if (root.calls > 0 || root.total > 0) roots.push_back(root);
  }
  std::stable_sort(roots.begin(), roots.end(),
                   [](const auto& a, const auto& b) { return a.total > b.total; });
  return roots;
}

// For each function, the heaviest link by which the tree can reach it (Prim's algorithm).
std::map<FunctionId, const CallLink*> homes_of(const std::vector<CallLink>& roots, const Rows& rows) {
  const auto is_lighter = [](const CallLink* a, const CallLink* b) { return a->total < b->total; };
  std::priority_queue<const CallLink*, std::vector<const CallLink*>, decltype(is_lighter)> waiting;
  for (const CallLink& root : roots) waiting.push(&root);
  std::map<FunctionId, const CallLink*> homes;
  while (!waiting.empty()) {
    const CallLink* link = waiting.top();
    waiting.pop();
    const auto row = rows.find(*link->function);
    if (row == rows.end() || !homes.emplace(row->first, link).second) continue;
    for (const CallLink& callee : row->second->callees) waiting.push(&callee);
  }
  return homes;
}

}  // namespace

std::vector<CallTreeLine> tree_of(const CallSummary& summary, Nanos least) {
  using Callees = CallTreeLine::Callees;
  Rows rows;
  for (const CallRow& row : summary.rows) rows[row.function] = &row;
  const std::vector<CallLink> roots = roots_of(summary, rows);
  const auto homes = homes_of(roots, rows);

  std::vector<std::pair<uint32_t, const CallLink*>> waiting;
  const auto add = [&](uint32_t depth, const std::vector<CallLink>& links) {
    const auto first = static_cast<ptrdiff_t>(waiting.size());
    for (const CallLink& link : links) {
      if (link.total >= least) waiting.emplace_back(depth, &link);
    }
    std::reverse(waiting.begin() + first, waiting.end());
  };
  std::vector<CallTreeLine> lines;
  for (add(0, roots); !waiting.empty();) {
    const auto [depth, link] = waiting.back();
    waiting.pop_back();
    CallTreeLine& line = lines.emplace_back(CallTreeLine{depth, *link});
    const auto row = rows.find(*link->function);
    if (row == rows.end() || row->second->callees.empty()) continue;
    if (homes.at(row->first) != link) {
      line.callees = Callees::elsewhere;
      continue;
    }
    if (row->second->callers.size() > 1) line.callees = Callees::merged;
    add(depth + 1, row->second->callees);
  }
  return lines;
}

bool has_only_counts(const Profile& profile) {
  return std::any_of(profile.processes.begin(), profile.processes.end(),
                     [](const Process& process) { return process.tracing && process.tracing->counts_only; });
}

CallSummary summarize_calls(const Profile& profile) {
  CallSummary summary;
  const bool is_timed = !has_only_counts(profile);
  std::map<FunctionId, CallRow> rows;
  std::map<std::pair<std::optional<FunctionId>, FunctionId>, CallLink> links;
  for (const CallTotal& entry : profile.call_totals) rows[entry.function].total += entry.total;
  for (const CallCount& entry : profile.calls) {
    rows[entry.callee].calls += entry.calls;
    if (!is_timed) continue;
    rows[entry.callee].self += entry.self;
    CallLink& link = links[{entry.caller, entry.callee}];
    link.calls += entry.calls;
    link.total += entry.total;
  }
  for (const auto& [ends, link] : links) {
    const auto [caller, callee] = ends;
    if (caller == callee && link.calls == 0) continue;  // An async method has started its own state machine.
    rows[callee].callers.push_back({caller, link.calls, link.total});
    if (caller) rows[*caller].callees.push_back({callee, link.calls, link.total});
  }
  add_times(profile, rows);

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
