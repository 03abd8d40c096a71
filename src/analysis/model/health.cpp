#include "analysis/model/health.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "analysis/calls/call_summary.h"

namespace jitscope::analysis {
namespace {

using format::Ending;

constexpr size_t kMaxProcessWarnings = 5;
constexpr Nanos kNegligibleCpu = 100'000'000;

void warn_of_missing_cpu(const Profile& profile, std::vector<std::string>& warnings) {
  Nanos used = 0;
  Nanos sampled = 0;
  for (const Process& process : profile.processes) {
    used += process.end ? process.end->cpu_time : 0;
    sampled += process.end ? std::min(process.sampled_cpu + process.snapshot_cpu, process.end->cpu_time) : 0;
  }
  const Nanos missing = used - sampled;
  if (missing < kNegligibleCpu || missing < used / 10 || !profile.file.complete()) return;
  warnings.push_back(
      fmt::format("{}% of the CPU time is in no sample; short threads, a low --hz or threads that block "
                  "SIGURG cause that",
                  missing * 100 / used));
}

}  // namespace

bool is_complete(const Process& process) { return process.end && format::is_complete(process.end->ending); }

bool is_complete(const Profile& profile) {
  return profile.file.complete() && std::all_of(profile.processes.begin(), profile.processes.end(),
                                                [](const Process& process) { return is_complete(process); });
}

std::string describe_ending(const Process& process) {
  if (!process.end) return "cut off";
  const char* name = sigabbrev_np(static_cast<int>(process.end->signal));
  const std::string cause = process.end->signal == 0 ? ""
                            : name != nullptr        ? fmt::format(" by SIG{}", name)
                                                     : fmt::format(" by signal {}", process.end->signal);
  const uint32_t status = process.end->status;
  switch (process.end->ending) {
    case Ending::exited: return status == 0 ? "exited" : fmt::format("exited with status {}", status);
    case Ending::interrupted: return "interrupted" + cause;
    case Ending::killed: return "killed" + cause;
    case Ending::replaced: return "replaced by exec";
    case Ending::running: return "still running";
    default: return "ended abruptly";
  }
}

std::vector<format::Counter> total_counters(const Profile& profile) {
  std::vector<format::Counter> totals;
  for (const Process& process : profile.processes) {
    for (const format::Counter& counter : process.counters) {
      auto total =
          std::find_if(totals.begin(), totals.end(), [&](const auto& c) { return c.name == counter.name; });
      if (total == totals.end()) total = totals.insert(total, {counter.name});
      total->produced += counter.produced;
      total->written += counter.written;
      total->lost += counter.lost;
    }
  }
  return totals;
}

std::vector<std::string> all_warnings(const Profile& profile) {
  std::vector<std::string> warnings = profile.file.problems;
  size_t incomplete = 0;
  for (const Process& process : profile.processes) {
    if (!process.end || is_complete(process) || ++incomplete > kMaxProcessWarnings) continue;
    warnings.push_back(fmt::format("the recording is incomplete: process {} {}{}", process.identity.pid,
                                   process.end->ending == Ending::killed ? "was " : "",
                                   describe_ending(process)));
  }
  for (format::Counter counter : total_counters(profile)) {
    // A record that is missing for no known reason is lost all the same.
    counter.lost = std::max(counter.produced, counter.written + counter.lost) - counter.written;
    if (counter.lost == 0) continue;
    if (counter.name == "call_events") {
      warnings.push_back(
          fmt::format("{} of {} events of the timeline were lost, so it misses calls and shows others too "
                      "long; counts are not affected",
                      counter.lost, counter.produced));
      continue;
    }
    if (counter.name == "allocations" || counter.name == "objects") {
      warnings.push_back(fmt::format(
          "{} of {} {}; a larger --buffer or fewer allocation samples help", counter.lost, counter.produced,
          counter.name == "objects" ? "records of moves and deaths were lost, so some dead objects look alive"
                                    : "sampled allocations were lost, so counts are too low"));
      continue;
    }
    if (counter.name == "heap_trace") {
      warnings.emplace_back("a heap trace ends early, since its buffer stayed full; a larger --buffer helps");
      continue;
    }
    if (counter.name == "calls") {
      warnings.push_back(
          fmt::format("{} of {} calls were not counted: they were made by a signal handler that interrupted "
                      "the tracer, or it had no room for more pairs of functions",
                      counter.lost, counter.produced));
      continue;
    }
    warnings.push_back(
        fmt::format("{} of {} records of kind \"{}\" were lost; a larger --buffer or a lower --hz helps",
                    counter.lost, counter.produced, counter.name));
  }
  if (const uint64_t untimed = total_repairs(profile).untimed) {
    warnings.push_back(
        fmt::format("{} calls are counted, but their time and their own calls went to their callers: there "
                    "were too many call sites, or too deep a stack; narrow --calls",
                    untimed));
  }
  warnings.insert(warnings.end(), profile.warnings.begin(), profile.warnings.end());
  warn_of_missing_cpu(profile, warnings);

  const StackQuality& quality = profile.quality;
  const size_t samples = profile.samples.size();
  if (quality.truncated > 0) {
    warnings.push_back(fmt::format("{} of {} stacks were too deep and are truncated at their outer end",
                                   quality.truncated, samples));
  }
  constexpr uint64_t kFew = 20;
  const bool has_agents =
      std::any_of(profile.processes.begin(), profile.processes.end(),
                  [](const Process& process) { return process.identity.runtime != format::kNoRuntime; });
  if (quality.unknown_leaves > std::max(samples / 20, kFew)) {
    warnings.push_back(fmt::format(
        "{} of {} samples are in unknown code: a stripped {}", quality.unknown_leaves, samples,
        has_agents ? "library, or a worker that did not load the agent" : "binary, or generated code"));
  }
  if (quality.broken > std::max(samples / 20, kFew)) {
    warnings.push_back(fmt::format("{} of {} stacks do not reach their root, so some totals are too low",
                                   quality.broken, samples));
  }
  return warnings;
}

}  // namespace jitscope::analysis
