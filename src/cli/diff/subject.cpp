#include "cli/diff/subject.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/calls/call_summary.h"
#include "analysis/objects/native_blocks.h"
#include "base/error.h"

namespace jitscope::cli {

using namespace analysis;

namespace {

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

std::string side_text(std::span<const DiffSide> runs) {
  const std::string first = runs[0].report.name();
  return runs.size() == 1 ? first : fmt::format("the mean of {} runs ({}, …)", runs.size(), first);
}

}  // namespace

bool has_calls(const Profile& profile) {
  return std::any_of(profile.processes.begin(), profile.processes.end(),
                     [](const Process& each) { return each.tracing.has_value(); });
}

bool has_allocations(const Profile& profile) { return !profile.allocation_periods.empty(); }

Subject common_subject(DiffKind kind, GroupBy by, const Runs& runs, std::span<const DiffSide> sides) {
  const std::span profiles = runs.all;
  Subject subject = subject_of(kind, profiles[0], sides[0]);
  for (size_t run = 1; run < profiles.size(); ++run) {
    const Subject other = subject_of(kind, profiles[run], sides[run]);
    if (other.title == subject.title && other.unit == subject.unit) continue;
    throw Error(fmt::format(
        "{} measures {} ({}), and {} measures {} ({}); choose one that both have with --sample-index",
        sides[0].report.name(), profiles[0].measure.name, subject.unit, sides[run].report.name(),
        profiles[run].measure.name, other.unit));
  }
  subject.by = by;
  subject.old_runs = runs.old_count;
  subject.new_runs = profiles.size() - subject.old_runs;
  if (subject.what != Compared::calls) return subject;
  // The total times of a group's functions overlap.
  if (by != GroupBy::function) subject.details[1] = nullptr;
  if (std::any_of(profiles.begin(), profiles.end(), has_only_counts)) subject.details = {};
  return subject;
}

std::string sides_text(std::span<const DiffSide> sides, size_t old_runs) {
  return fmt::format("{} to {}", side_text(sides.first(old_runs)), side_text(sides.subspan(old_runs)));
}

}  // namespace jitscope::cli
