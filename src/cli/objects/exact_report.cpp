#include "cli/objects/exact_report.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/model/unrecorded_events.h"
#include "cli/common/terminal.h"

namespace jitscope::cli {

using namespace analysis;

namespace {

template <class RowsOf>
auto rows_by_process(const Profile& profile, const ExactLifetimes& lifetimes, RowsOf rows_of) {
  using Rows = std::invoke_result_t<RowsOf, const ExactLifetimes::ProcessCurves&, const TraceSummary&>;
  std::vector<std::pair<uint32_t, Rows>> all;
  for (const TraceSummary& trace : profile.traces) {
    const auto curves = lifetimes.curves().find(trace.process);
    if (curves != lifetimes.curves().end() && curves->second.has_objects)
      all.emplace_back(pid_of(profile, trace), rows_of(curves->second, trace));
  }
  return all;
}

}  // namespace

bool is_exact(const Profile& profile, const Selection& selection) {
  const bool has_trace =
      std::any_of(profile.traces.begin(), profile.traces.end(), [&](const TraceSummary& trace) {
        return !selection.pid || profile.processes[trace.process].identity.pid == *selection.pid;
      });
  if (has_trace && !profile.allocations.empty()) {
    print_warning(
        fmt::format("processes without a heap trace are left out; see them with --pid, as in --pid {}",
                    profile.pid_of(profile.allocations.front().thread)));
  }
  return has_trace;
}

TraceSummary total_of(const Profile& profile) {
  TraceSummary total{.has_end = true};
  for (const TraceSummary& trace : profile.traces) {
    total.error_bound = std::max(total.error_bound, trace.error_bound);
    total.has_end = total.has_end && trace.has_end;
    total.events += trace.events;
    total.inconsistencies += trace.inconsistencies;
    total.unsure_revivals += trace.unsure_revivals;
    total.verification.marks += trace.verification.marks;
    total.verification.checked += trace.verification.checked;
    total.verification.early += trace.verification.early;
    total.verification.late += trace.verification.late;
  }
  return total;
}

uint32_t pid_of(const Profile& profile, const TraceSummary& trace) {
  return profile.processes[trace.process].identity.pid;
}

RowsByProcess<HeapCurve::Point> heap_points(const Profile& profile, const ExactLifetimes& lifetimes) {
  return rows_by_process(profile, lifetimes,
                         [](const auto& curves, const auto& /*trace*/) { return curves.heap.points(); });
}

bool shows_held_bytes(const Profile& profile, uint32_t pid) {
  return find_unrecorded(profile, EventKind::frees, pid).processes.empty();
}

RowsByProcess<NurseryModel::Row> nursery_rows(const Profile& profile, const ExactLifetimes& lifetimes) {
  return rows_by_process(profile, lifetimes, [](const auto& curves, const auto& trace) {
    return curves.nursery.rows(trace.last.bytes);
  });
}

std::vector<std::pair<uint64_t, ExactLifetimes::Bucket>> histogram_of(const ExactLifetimes& lifetimes) {
  std::vector<std::pair<uint64_t, ExactLifetimes::Bucket>> rows;
  for (const auto& bucket : lifetimes.histogram())
    rows.emplace_back(rows.empty() ? 1 : 10 * rows.back().first, bucket);
  return rows;
}

const std::string& function_name(const Profile& profile, const AllocationPoint& at) {
  return profile.function_of(profile.stacks[at.stack].frame).name;
}

}  // namespace jitscope::cli
