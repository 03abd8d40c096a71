#include "analysis/objects/native_leaks.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "analysis/model/amount_text.h"
#include "analysis/objects/leak_evidence.h"
#include "analysis/objects/leak_verdict.h"
#include "analysis/objects/native_growth.h"
#include "base/clock.h"

namespace jitscope::analysis {
namespace {

using leak_check::Objects;
using native_check::Growth;
using native_check::kParts;
using native_check::Parts;

std::string bytes_text(double bytes) { return size_text(static_cast<uint64_t>(bytes)); }

// The span of one process that is judged.
struct NativeRun {
  Nanos from = UINT64_MAX;
  Nanos to = 0;
  bool starts_late = false;  // Sampling was off at first.
  native_check::Scale scale;
  Objects blocks;
  double allocated_bytes = 0;
  std::vector<Parts> divisions;
  bool may_hold_garbage = false;
  bool has_row = false;

  Growth judge(const Objects& some) const {
    const Growth by_time = judge_growth(some, divisions.front(), scale);
    if (by_time.is_leak || divisions.size() == 1) return by_time;
    const Growth by_bytes = judge_growth(some, divisions.back(), scale);
    return by_bytes.is_leak ? by_bytes : by_time;
  }
};

// When the process had allocated each part of its bytes. `blocks` are in order.
Parts parts_by_bytes(const NativeRun& run) {
  Parts parts;
  parts.fill(run.to);
  parts[0] = run.from;
  double so_far = 0;
  size_t part = 1;
  for (const Allocation* block : run.blocks) {
    if (!block->is_carried) so_far += block->bytes();
    for (; part < kParts && so_far > run.allocated_bytes * static_cast<double>(part) / kParts; ++part)
      parts[part] = std::clamp(block->time, run.from, run.to);
  }
  return parts;
}

// A program may free everything as it exits, including what grew without bound until then.
void leave_out_exit(const Profile& profile, ProcessId process, NativeRun& run) {
  const auto& end = profile.processes[process].end;
  if (!end || end->ending == format::Ending::running || run.to < profile.end_of_process(process)) return;
  const Nanos length = run.to - run.from;
  const Nanos longest_exit = std::min(std::max(kSecond, length / 10), length / 2);
  run.to = std::clamp(leak_check::end_of_work(run.blocks), run.to - longest_exit, run.to);
}

// Whether the process has a collector that made no full collection in the second half of the run.
bool lacks_full_collection(const Profile& profile, ProcessId process, const NativeRun& run) {
  return profile.processes[process].identity.runtime != format::kNoRuntime &&
         std::none_of(profile.pauses.begin(), profile.pauses.end(), [&](const GcPause& pause) {
           return profile.threads[pause.thread].process == process && profile.texts[pause.kind] == "major" &&
                  pause.time >= run.from + (run.to - run.from) / 2 && pause.time < run.to;
         });
}

void complete(const Profile& profile, ProcessId process, NativeRun& run) {
  std::stable_sort(run.blocks.begin(), run.blocks.end(), [](auto* a, auto* b) { return a->time < b->time; });
  leave_out_exit(profile, process, run);
  double live = 0;
  for (const Allocation* block : run.blocks) {
    if (!block->is_carried && block->time <= run.to) run.allocated_bytes += block->bytes();
    if (block->time <= run.to && block->died > run.to) live += block->bytes();
  }
  run.scale.least_growth = std::max(leak_check::kLeastGrowth, leak_check::kLeastShareOfHeap * live);
  Parts& by_time = run.divisions.emplace_back();
  for (size_t i = 0; i <= kParts; ++i) by_time[i] = run.from + (run.to - run.from) / kParts * i;
  // A server that was idle for a while grows evenly only by bytes. But one burst is not a whole run.
  const Parts by_bytes = parts_by_bytes(run);
  if (by_bytes[kParts - 1] - by_bytes[kParts / 4] >= (run.to - run.from) / 4)
    run.divisions.push_back(by_bytes);
  run.may_hold_garbage = lacks_full_collection(profile, process, run);
}

std::map<ProcessId, NativeRun> native_runs(const Profile& profile) {
  std::map<ProcessId, NativeRun> runs;
  for (const AllocationPeriod& period : profile.allocation_periods) {
    if (period.from == period.to) continue;
    NativeRun& run = runs[period.process];
    run.from = std::min(run.from, period.from);
    run.to = std::max(run.to, period.to);
    run.starts_late = profile.processes[period.process].paused_malloc;
    run.scale.interval = static_cast<double>(period.interval);
  }
  for_each_object(profile, [&](const Allocation& block) {
    if (const auto run = runs.find(profile.threads[block.thread].process); run != runs.end())
      run->second.blocks.push_back(&block);
  });
  for (auto& [process, run] : runs) complete(profile, process, run);
  return runs;
}

// The contents of an array buffer are freed only when the collector finds it dead.
bool belongs_to_collector(const Profile& profile, const Allocation& block) {
  for (StackId at = block.stack; at != kEmptyStack && !profile.is_managed(profile.stacks[at].frame);
       at = profile.stacks[at].parent) {
    const std::string& name = profile.function_of(profile.stacks[at].frame).name;
    if (name.find("ArrayBuffer") != std::string::npos || name.find("BackingStore") != std::string::npos)
      return true;
  }
  return false;
}

class NativeCheck {
 public:
  explicit NativeCheck(const Profile& profile) : profile_(profile), runs_(native_runs(profile)) {}

  void add(const Site& site) {
    std::map<ProcessId, Objects> by_process;
    for (const Allocation* block : site.objects)
      by_process[profile_.threads[block->thread].process].push_back(block);
    Leak sum{&site};
    for (const auto& [process, blocks] : by_process) {
      if (const auto run = runs_.find(process); run != runs_.end()) judge(site, blocks, run->second, sum);
    }
    if (sum.samples > 0) leaks_.rows.push_back(sum);
  }

  Leaks finish() {
    for (const auto& [process, run] : runs_) conclude(run, profile_.processes[process].identity.pid);
    if (is_open_) {
      leaks_.rules_out.reset();
    } else if (leaks_.rules_out) {
      *leaks_.rules_out += cover_;
    } else if (leaks_.rows.empty()) {
      doubt(
          "too few native blocks were sampled to judge growth; record for longer, or lower BYTES in "
          "--native-allocs=BYTES");
    }
    std::stable_sort(leaks_.rows.begin(), leaks_.rows.end(),
                     [](const Leak& a, const Leak& b) { return a.growth > b.growth; });
    shorten_doubts(leaks_.doubts, "sites and processes");
    return std::move(leaks_);
  }

 private:
  void doubt(const std::string& text) {
    if (std::find(leaks_.doubts.begin(), leaks_.doubts.end(), text) == leaks_.doubts.end())
      leaks_.doubts.push_back(text);
  }

  // Something grew that is not listed, so an empty list must not read as an all-clear.
  void leave_open(const std::string& text) {
    is_open_ = true;
    doubt(text);
  }

  std::string name_of(const Site& site) const {
    return site.places.empty() ? site.type->name : profile_.functions[site.places.front().function].name;
  }

  void judge(const Site& site, const Objects& blocks, NativeRun& run, Leak& sum) {
    const Growth growth = run.judge(blocks);
    if (!growth.is_leak) {
      cover_ = std::max(cover_, growth.cover);
      if (growth.late_bytes >= run.scale.least_visible_leak() / 2) {
        leave_open(
            fmt::format("the native memory of {} grew by {} in the second half, but not steadily; record for "
                        "longer, or judge a later part with --from",
                        name_of(site), bytes_text(growth.late_bytes)));
      }
      return;
    }
    run.has_row = true;
    if (run.may_hold_garbage && belongs_to_collector(profile_, *blocks.back())) {
      return leave_open(
          fmt::format("the array buffers of {} grew by {}, but no full collection ran in the second half, so "
                      "they may be garbage; record for longer, or have the program force one",
                      name_of(site), bytes_text(growth.bytes)));
    }
    if (run.may_hold_garbage)
      doubt(
          "no full collection ran in the second half, so native memory that belongs to dead objects can look "
          "like a leak");
    if (run.starts_late)
      doubt(
          "sampling started late, so a cache that is still replacing its earlier blocks can look like a "
          "leak");
    sum.count += growth.live_count;
    sum.bytes += growth.live_bytes;
    sum.growth += growth.bytes;
    sum.bytes_per_second += growth.bytes_per_second;
    sum.samples += growth.live_samples;
  }

  void conclude(const NativeRun& run, uint32_t pid) {
    leaks_.judged_until = std::max(leaks_.judged_until.value_or(0), run.to);
    if (const Growth all = run.judge(run.blocks); all.is_leak && !run.has_row) {
      leave_open(
          fmt::format("the native memory of process {} grew steadily by {}, spread over many sites; try --by "
                      "type or --by function",
                      pid, bytes_text(all.bytes)));
    }
    const double least = run.scale.least_visible_leak();
    if (run.allocated_bytes < least) return;
    leaks_.rules_out = std::max(leaks_.rules_out.value_or(0), least);
    leaks_.ruled_out_until = std::max(leaks_.ruled_out_until, run.to);
  }

  const Profile& profile_;
  std::map<ProcessId, NativeRun> runs_;
  Leaks leaks_{.is_native = true};
  double cover_ = 0;
  bool is_open_ = false;
};

}  // namespace

Leaks find_native_leaks(const Profile& profile, const std::vector<Site>& sites) {
  NativeCheck check(profile);
  for (const Site& site : sites) check.add(site);
  return check.finish();
}

}  // namespace jitscope::analysis
