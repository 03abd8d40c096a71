#include "analysis/events/jit_summary.h"

#include <algorithm>
#include <tuple>

namespace jitscope::analysis {
namespace {

void count_site(const Profile& profile, const Deopt& deopt, std::vector<DeoptSite>& sites) {
  const auto place = [&](FrameId id) {
    const Frame& frame = profile.frames[id];
    return std::tuple(frame.function, frame.file, frame.line);
  };
  const std::string_view reason = profile.texts[deopt.reason];
  auto site = std::find_if(sites.begin(), sites.end(), [&](const DeoptSite& known) {
    return known.kind == deopt.kind && known.reason == reason && place(known.frame) == place(deopt.frame);
  });
  if (site == sites.end()) site = sites.insert(site, {deopt.frame, deopt.kind, reason});
  ++site->count;
}

using ThreadCounts = std::map<std::pair<FunctionId, ThreadId>, uint64_t>;

void note_spread(const ThreadCounts& counts, std::vector<JitRow>& rows, Spread JitRow::*member) {
  for (const auto& [key, count] : counts) {
    Spread& spread = rows[key.first].*member;
    ++spread.threads;
    if (count > spread.most) spread = {spread.threads, count, key.second};
  }
}

}  // namespace

JitSummary summarize_jit(const Profile& profile) {
  JitSummary summary{.moves = profile.moves.size()};
  std::vector<JitRow> rows(profile.functions.size());
  ThreadCounts loads;
  ThreadCounts deopts;
  for (const CodeMove& move : profile.moves) {
    summary.evictions += move.evicted;
    summary.unknown_moves += move.known ? 0 : 1;
  }
  for (const CodeLoad& load : profile.loads) {
    summary.evictions += load.evicted;
    ++(load.existing ? summary.existing : summary.loads);
    if (load.existing) continue;
    summary.inferred += load.is_inferred ? 1 : 0;
    const std::string_view tier = profile.texts[load.tier];
    ++summary.tiers[tier].loads;
    summary.tiers[tier].bytes += load.size;
    ++rows[load.function].loads;
    ++loads[{load.function, load.thread}];
    rows[load.function].largest = std::max(rows[load.function].largest, load.size);
    ++rows[load.function].tiers[tier];
  }
  for (const Deopt& deopt : profile.deopts) {
    const bool is_planned = deopt.kind == format::DeoptKind::tier_up;
    ++(is_planned ? summary.tier_up_exits : summary.deopts);
    if (is_planned) continue;
    ++rows[deopt.function].deopts;
    ++deopts[{deopt.function, deopt.thread}];
    count_site(profile, deopt, rows[deopt.function].sites);
  }
  note_spread(loads, rows, &JitRow::load_spread);
  note_spread(deopts, rows, &JitRow::deopt_spread);
  std::vector<JitRow*> order;
  for (FunctionId function = 0; function < rows.size(); ++function) {
    JitRow& row = rows[function];
    if (row.loads == 0 && row.deopts == 0) continue;
    row.function = function;
    std::stable_sort(row.sites.begin(), row.sites.end(),
                     [](const auto& a, const auto& b) { return a.count > b.count; });
    order.push_back(&row);
  }
  std::stable_sort(order.begin(), order.end(), [&](const JitRow* a, const JitRow* b) {
    return profile.is_imported() ? a->largest > b->largest
                                 : std::tie(a->deopt_spread.most, a->deopts, a->loads) >
                                       std::tie(b->deopt_spread.most, b->deopts, b->loads);
  });
  summary.rows.reserve(order.size());
  for (JitRow* row : order) summary.rows.push_back(std::move(*row));
  return summary;
}

DeoptSite main_cause(const Profile& profile, const JitRow& row) {
  std::vector<DeoptSite> sites;
  for (const Deopt& deopt : profile.deopts) {
    if (deopt.function == row.function && deopt.thread == row.deopt_spread.busiest &&
        deopt.kind != format::DeoptKind::tier_up)
      count_site(profile, deopt, sites);
  }
  return *std::max_element(sites.begin(), sites.end(),
                           [](const auto& a, const auto& b) { return a.count < b.count; });
}

}  // namespace jitscope::analysis
