#include "analysis/cpu/comparison.h"

#include <algorithm>
#include <map>

#include "analysis/calls/call_summary.h"
#include "analysis/cpu/hot_spots.h"
#include "analysis/model/measures.h"
#include "analysis/objects/native_blocks.h"

namespace jitscope::analysis {
namespace {

struct Entry {
  Estimate amount;
  std::array<double, 2> details{};
};

using Entries = std::map<std::pair<FunctionId, std::string_view>, Entry>;  // By function and type.

// What has no owner, such as the collector, stays with the function that ran. So the rows add up.
Entries sampled_entries(const Profile& profile) {
  const Attribution attribution(profile);
  std::vector<Estimate> own(profile.functions.size());
  for (const Sample& sample : profile.samples) {
    const FrameId frame = attribution.owner_of(sample).value_or(profile.stacks[sample.stack].frame);
    own[profile.frames[frame].function] += estimate_of(profile.measure, sample.weight);
  }
  Entries entries;
  for (const HotSpot& row : hot_spots(profile, attribution, Granularity::function))
    entries[{row.function, {}}] = {own[row.function],
                                   {profile.measure.amount(row.self), profile.measure.amount(row.total)}};
  return entries;
}

Entries call_entries(const Profile& profile) {
  Entries entries;
  for (const CallRow& row : summarize_calls(profile).rows) {
    entries[{row.function, {}}] = {{static_cast<double>(row.calls)},
                                   {static_cast<double>(row.self), static_cast<double>(row.total)}};
  }
  return entries;
}

Entries allocation_entries(const Profile& profile) {
  Entries entries;
  for (const Allocation& object : profile.allocations) {
    const FunctionId function = profile.frames[profile.stacks[site_of(profile, object)].frame].function;
    Entry& entry = entries[{function, profile.types[object.type].name}];
    const double bytes = object.bytes();
    entry.amount +=
        {bytes, bytes * (profile.is_imported() ? profile.measure.quantum : bytes * (1 - object.probability))};
    entry.details[0] += object.count();
  }
  return entries;
}

std::string_view base_name(std::string_view file) { return file.substr(file.rfind('/') + 1); }

}  // namespace

Estimate estimate_of(const Measure& measure, uint64_t weight) {
  const auto scale = static_cast<double>(measure.scale);
  return {measure.amount(weight), variance_of(measure, weight) / (scale * scale)};
}

void Change::judge(size_t among) {
  // By the normal distribution's tail bound, chance then makes any of them look real in under 1 comparison
  // of 20.
  const double deviations = std::max(3.0, std::sqrt(2 * std::log(20.0 * static_cast<double>(among + 1))));
  noise = deviations * std::sqrt(before.variance + after.variance);
}

FunctionMatcher::FunctionMatcher(const Profile& before, const Profile& after) {
  const std::array profiles = {&before, &after};
  std::array<std::set<std::string_view>, 2> files;
  std::array<std::map<std::string_view, std::set<std::string_view>>, 2> homes;  // The files of each name.
  for (size_t side = 0; side < 2; ++side) {
    for (FunctionId id = 0; id < profiles[side]->functions.size(); ++id) {
      const Function& function = profiles[side]->functions[id];
      files[side].insert(function.file);
      homes[side][function.name].insert(function.file);
    }
  }
  Interner<std::pair<std::string_view, std::string_view>> keys;
  for (size_t side = 0; side < 2; ++side) {
    for (FunctionId id = 0; id < profiles[side]->functions.size(); ++id) {
      const Function& function = profiles[side]->functions[id];
      const bool is_unique = homes[0][function.name].size() <= 1 && homes[1][function.name].size() <= 1;
      const std::string_view file = function.file;
      numbers_[side].push_back(
          keys.intern({function.name, is_unique                        ? std::string_view()
                                      : files[1 - side].contains(file) ? file
                                                                       : base_name(file)}));
    }
  }
}

Comparison compare(const Profile& before, const Profile& after, Compared what) {
  const auto entries_of = what == Compared::samples ? sampled_entries
                          : what == Compared::calls ? call_entries
                                                    : allocation_entries;
  const FunctionMatcher matcher(before, after);
  std::map<std::pair<uint32_t, std::string_view>, ChangeRow> rows;
  Comparison result;
  for (const bool is_after : {false, true}) {
    const Profile& profile = is_after ? after : before;
    for (const auto& [key, entry] : entries_of(profile)) {
      const auto [function, type] = key;
      ChangeRow& row = rows[{is_after ? matcher.after(function) : matcher.before(function), type}];
      row.function = &profile.functions[function];
      row.type = type;
      for (Change* change : {&row.change, &result.total})
        (is_after ? change->after : change->before) += entry.amount;
      for (size_t i = 0; i < entry.details.size(); ++i) row.details[i][is_after ? 1 : 0] += entry.details[i];
    }
  }
  result.total.judge(1);
  for (auto& [key, row] : rows) {
    row.change.judge(rows.size());
    result.rows.push_back(row);
  }
  const auto rank = [](const ChangeRow& row) {
    return std::pair(row.change.is_real(), std::abs(row.change.difference()));
  };
  std::stable_sort(result.rows.begin(), result.rows.end(),
                   [&](const auto& a, const auto& b) { return rank(a) > rank(b); });
  return result;
}

}  // namespace jitscope::analysis
