#include "analysis/cpu/group_times.h"

#include <algorithm>

#include "analysis/cpu/hot_spots.h"
#include "analysis/model/measures.h"

namespace jitscope::analysis {

std::vector<GroupTime> group_times(const Profile& profile, const Attribution& attribution, GroupBy by) {
  HashInterner<Function, FunctionHash> groups;
  std::vector<std::optional<uint32_t>> of_function(profile.functions.size());
  std::vector<uint32_t> of_frame;
  for (FrameId id = 0; id < profile.frames.size(); ++id) {
    std::optional<uint32_t>& group = of_function[profile.frames[id].function];
    if (!group) group = groups.intern(group_of(profile.function_of(id), by));
    of_frame.push_back(*group);
  }
  std::map<std::string_view, uint32_t> of_tier;
  for (const std::string_view name : {tier::kGc, tier::kCompiler, tier::kSdk, tier::kProfiler}) {
    const std::string row = name == tier::kProfiler ? "[jitscope]" : '[' + std::string(name) + ']';
    of_tier[name] = groups.intern({.name = row, .kind = FunctionKind::runtime});
  }

  std::vector<GroupTime> rows;
  for (const Nanos total : inclusive_times(profile, of_frame, groups.size()))
    rows.push_back({.group = groups[static_cast<uint32_t>(rows.size())], .total = total});
  for (const Sample& sample : profile.samples) {
    const auto activity = of_tier.find(attribution.tier_of(sample));
    const uint32_t leaf =
        activity != of_tier.end() ? activity->second : of_frame[profile.stacks[sample.stack].frame];
    const std::optional<FrameId> owner = attribution.owner_of(sample);
    GroupTime& charged = rows[owner && activity == of_tier.end() ? of_frame[*owner] : leaf];
    rows[leaf].self += sample.weight;
    charged.own += sample.weight;
    charged.variance += variance_of(profile.measure, sample.weight);
  }
  for (const auto& [name, row] : of_tier) rows[row].total = rows[row].self;
  std::erase_if(rows, [](const GroupTime& row) { return row.total == 0; });
  std::stable_sort(rows.begin(), rows.end(), [](const GroupTime& a, const GroupTime& b) {
    return std::tie(a.own, a.total) > std::tie(b.own, b.total);
  });
  return rows;
}

}  // namespace jitscope::analysis
