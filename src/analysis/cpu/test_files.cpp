#include "analysis/cpu/test_files.h"

#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "analysis/events/loop_stacks.h"
#include "analysis/model/measures.h"

namespace jitscope::analysis {
namespace {

using FirstCompiles = std::map<ThreadId, std::map<Nanos, std::string>>;

FirstCompiles first_compiles(const Profile& profile, const RE2& pattern) {
  FirstCompiles found;
  std::set<std::pair<ThreadId, std::string_view>> seen;
  for (const CodeLoad& load : profile.loads) {
    const std::string& file = profile.functions[load.function].file;
    if (seen.emplace(load.thread, file).second && file.find("/node_modules/") == std::string::npos &&
        RE2::PartialMatch(file, pattern))
      found[load.thread].emplace(load.time, file);
  }
  return found;
}

// The folder __tests__ often has helpers too, so it counts only if no file is named as a test.
FirstCompiles compiles_of_tests(const Profile& profile) {
  const FirstCompiles named = first_compiles(profile, R"(\.(test|spec)\.[cm]?[jt]sx?$)");
  return !named.empty() ? named : first_compiles(profile, "/__tests__/");
}

// The first is too brief to be sampled every time. The second then loads Jest's own modules into the context.
enum class SetUp : uint8_t { none, context, runner_modules };

std::vector<SetUp> set_up_by_stack(const Profile& profile) {
  std::vector<SetUp> kinds(profile.stacks.size());
  for (StackId id = 1; id < kinds.size(); ++id) {
    const Function& function = profile.function_of(profile.stacks[id].frame);
    const bool makes_context = (function.name == "createContext" && function.file == "node:vm") ||
                               (function.name.ends_with("Environment") &&
                                function.file.find("/jest-environment-") != std::string::npos);
    kinds[id] = kinds[profile.stacks[id].parent];
    if (kinds[id] != SetUp::none) continue;
    if (makes_context) kinds[id] = SetUp::context;
    if (function.name.ends_with("requireInternalModule")) kinds[id] = SetUp::runner_modules;
  }
  return kinds;
}

struct SetUpTimes {
  std::set<Nanos> contexts;
  std::set<Nanos> runner_modules;

  // For a file that is compiled at `compiled`, when the one before it was at `earlier`.
  std::optional<Nanos> start_between(Nanos earlier, Nanos compiled) const {
    if (const auto next = contexts.lower_bound(compiled);
        next != contexts.begin() && *std::prev(next) > earlier)
      return *std::prev(next);
    constexpr Nanos kLongestBreak = 100 * kMillisecond;
    std::optional<Nanos> start;
    for (auto at = std::make_reverse_iterator(runner_modules.lower_bound(compiled));
         at != runner_modules.rend() && *at > earlier && (!start || *start - *at < kLongestBreak); ++at)
      start = *at;
    return start;
  }
};

}  // namespace

TestFiles::TestFiles(const Profile& profile) {
  const std::vector<SetUp> kinds = set_up_by_stack(profile);
  std::map<ThreadId, SetUpTimes> set_ups;
  for (const Sample& sample : profile.samples) {
    if (kinds[sample.stack] == SetUp::context) set_ups[sample.thread].contexts.insert(sample.time);
    if (kinds[sample.stack] == SetUp::runner_modules)
      set_ups[sample.thread].runner_modules.insert(sample.time);
  }
  std::map<ProcessId, std::vector<ThreadId>> testing;
  for (const auto& [thread, compiles] : compiles_of_tests(profile)) {
    const SetUpTimes& set_up = set_ups[thread];
    Turns& turns = turns_[thread];
    Nanos earlier = 0;
    for (const auto& [time, file] : compiles) {
      const std::optional<Nanos> start = set_up.start_between(earlier, time);
      // Jest sets each test file up, so one without that is only imported by another.
      if (!start && !turns.empty() && !set_up.runner_modules.empty()) continue;
      turns.emplace(start.value_or(turns.empty() ? 0 : time), file);
      earlier = time;
    }
    testing[profile.threads[thread].process].push_back(thread);
  }
  // The engine's compilers and collectors work for the one thread that runs tests, if there is only one.
  for (ThreadId id = 0; id < profile.threads.size(); ++id) {
    const std::vector<ThreadId>& threads = testing[profile.threads[id].process];
    if (!runs_script(profile.threads[id]) && threads.size() == 1 &&
        profile.threads[threads[0]].name == "main")
      turns_.emplace(id, turns_.at(threads[0]));
  }
}

std::vector<GroupTime> TestFiles::times(const Profile& profile) const {
  std::map<std::string_view, GroupTime> by_file;
  for (const Sample& sample : profile.samples) {
    std::string_view file;
    if (const auto turns = turns_.find(sample.thread); turns != turns_.end()) {
      if (const auto next = turns->second.upper_bound(sample.time); next != turns->second.begin())
        file = std::prev(next)->second;
    }
    GroupTime& row = by_file[file];
    row.self = row.own = row.total += sample.weight;
    row.variance += variance_of(profile.measure, sample.weight);
  }
  std::vector<GroupTime> rows;
  for (auto& [file, row] : by_file) {
    row.group = file.empty()
                    ? Function{.name = "[no test file]", .kind = FunctionKind::runtime}
                    : group_of({.file = std::string(file), .kind = FunctionKind::managed}, GroupBy::file);
    rows.push_back(std::move(row));
  }
  std::stable_sort(rows.begin(), rows.end(),
                   [](const GroupTime& a, const GroupTime& b) { return a.own > b.own; });
  return rows;
}

}  // namespace jitscope::analysis
