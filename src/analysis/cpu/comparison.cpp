#include "analysis/cpu/comparison.h"

#include <algorithm>
#include <map>

#include "analysis/calls/call_summary.h"
#include "analysis/cpu/group_times.h"
#include "analysis/cpu/hot_spots.h"
#include "analysis/cpu/run_noise.h"
#include "analysis/model/measures.h"
#include "analysis/objects/native_blocks.h"

namespace jitscope::analysis {
namespace {

struct Entry {
  Estimate amount;
  std::array<double, 2> details{};

  Entry& operator+=(const Entry& other) {
    amount += other.amount;
    for (size_t i = 0; i < details.size(); ++i) details[i] += other.details[i];
    return *this;
  }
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
    entry.amount += estimate_of(profile, object);
    entry.details[0] += object.count();
  }
  return entries;
}

std::string_view base_name(std::string_view file) { return file.substr(file.rfind('/') + 1); }

// The entries of each run, for one row.
struct RowRuns {
  Function function;
  std::string_view type;
  std::vector<Entry> entries;
  std::pair<size_t, double> rank;  // The run and the amount of `function`.
};

Entries entries_of(const Profile& profile, Compared what) {
  return what == Compared::samples ? sampled_entries(profile)
         : what == Compared::calls ? call_entries(profile)
                                   : allocation_entries(profile);
}

template <class Key>
std::vector<RowRuns> values_of(std::map<Key, RowRuns> rows) {
  std::vector<RowRuns> values;
  values.reserve(rows.size());
  for (auto& [key, row] : rows) values.push_back(std::move(row));
  return values;
}

std::vector<RowRuns> function_rows(const Runs& runs, Compared what) {
  const FunctionMatcher matcher(runs);
  std::map<std::pair<uint32_t, std::string_view>, RowRuns> rows;
  for (size_t run = 0; run < runs.all.size(); ++run) {
    for (const auto& [key, entry] : entries_of(runs.all[run], what)) {
      const auto [function, type] = key;
      RowRuns& row = rows[{matcher.number_of(run, function), type}];
      // Of several functions with one name, the largest of the latest run stands for all.
      if (const std::pair rank(run, entry.amount.value); rank >= row.rank) {
        row.function = runs.all[run].functions[function];
        row.rank = rank;
      }
      row.type = type;
      row.entries.resize(runs.all.size());
      row.entries[run] += entry;
    }
  }
  return values_of(std::move(rows));
}

std::map<Function, Entry> group_entries(const Profile& profile, Compared what, GroupBy by) {
  std::map<Function, Entry> entries;
  if (what != Compared::samples) {
    for (const auto& [key, entry] : entries_of(profile, what))
      entries[group_of(profile.functions[key.first], by)] += entry;
    return entries;
  }
  const Measure& measure = profile.measure;
  for (const GroupTime& row : group_times(profile, Attribution(profile), by)) {
    entries[row.group] = {
        {measure.amount(row.own), row.variance / std::pow(static_cast<double>(measure.scale), 2)},
        {measure.amount(row.self), measure.amount(row.total)}};
  }
  return entries;
}

// Calls `visit` with each end of a file's path, shortest first, until it returns true.
template <class Visit>
void for_each_ending(const Function& group, Visit visit) {
  const std::string package = group.file.empty() ? "" : group_of(group, GroupBy::package).name;
  for (size_t slash = group.file.size(); slash != 0 && slash != std::string::npos;) {
    slash = group.file.rfind('/', slash - 1);
    if (visit(package + ' ' + group.file.substr(slash + 1))) return;
  }
}

// The runs may come from different folders. So a file is known by its package, and by the shortest end of its
// path that no other file of the same run has.
std::vector<RowRuns> group_rows(const Runs& runs, Compared what, GroupBy by) {
  std::vector<std::map<Function, Entry>> groups;
  std::set<std::string> ambiguous;
  for (const Profile& profile : runs.all) {
    std::set<std::string> endings;
    for (const auto& [group, entry] : groups.emplace_back(group_entries(profile, what, by))) {
      for_each_ending(group, [&](const std::string& ending) {
        if (!endings.insert(ending).second) ambiguous.insert(ending);
        return false;
      });
    }
  }
  std::map<std::string, RowRuns> rows;
  for (size_t run = 0; run < groups.size(); ++run) {
    for (const auto& [group, entry] : groups[run]) {
      std::string key = group.name;
      for_each_ending(group, [&](const std::string& ending) {
        if (!ambiguous.contains(ending)) key = ending;
        return key == ending;
      });
      RowRuns& row = rows[key];
      row.function = group;
      row.entries.resize(groups.size());
      row.entries[run] += entry;
    }
  }
  return values_of(std::move(rows));
}

}  // namespace

Estimate estimate_of(const Measure& measure, uint64_t weight) {
  const auto scale = static_cast<double>(measure.scale);
  return {measure.amount(weight), variance_of(measure, weight) / (scale * scale)};
}

Estimate estimate_of(const Profile& profile, const Allocation& object) {
  const double bytes = object.bytes();
  return {bytes,
          bytes * (profile.is_imported() ? profile.measure.quantum : bytes * (1 - object.probability))};
}

// By the normal distribution's tail bound, chance then makes any of them look real in under 1 comparison
// of 20.
double deviations_among(double among) { return std::max(3.0, std::sqrt(2 * std::log(20 * (among + 1)))); }

void Change::judge(size_t among) {
  noise = deviations_among(static_cast<double>(among)) * std::sqrt(before.variance + after.variance);
}

FunctionMatcher::FunctionMatcher(const Runs& runs) : numbers_(runs.all.size()) {
  std::array<std::set<std::string_view>, 2> files;
  std::array<std::map<std::string_view, std::set<std::string_view>>, 2> homes;  // The files of each name.
  const auto for_each_function = [&](auto visit) {
    for (size_t run = 0; run < runs.all.size(); ++run) {
      for (FunctionId id = 0; id < runs.all[run].functions.size(); ++id)
        visit(run, run < runs.old_count ? 0 : 1, runs.all[run].functions[id]);
    }
  };
  for_each_function([&](size_t /*run*/, size_t side, const Function& function) {
    files[side].insert(function.file);
    homes[side][function.name].insert(function.file);
  });
  Interner<std::pair<std::string_view, std::string_view>> keys;
  for_each_function([&](size_t run, size_t side, const Function& function) {
    const bool is_unique = homes[0][function.name].size() <= 1 && homes[1][function.name].size() <= 1;
    const std::string_view file = function.file;
    numbers_[run].push_back(keys.intern({function.name, is_unique                        ? std::string_view()
                                                        : files[1 - side].contains(file) ? file
                                                                                         : base_name(file)}));
  });
}

Comparison compare(const Runs& runs, Compared what, GroupBy by) {
  const std::vector<RowRuns> rows =
      by == GroupBy::function ? function_rows(runs, what) : group_rows(runs, what, by);
  const size_t count = runs.all.size();
  std::vector<Estimate> totals(count);
  double sum = 0;
  for (const RowRuns& row : rows) {
    for (size_t run = 0; run < count; ++run) {
      totals[run] += row.entries[run].amount;
      sum += row.entries[run].amount.value;
    }
  }
  Comparison result{judge_total(totals, runs.old_count)};
  for (const RowRuns& row : rows) {
    ChangeRow& changed = result.rows.emplace_back(ChangeRow{row.function, std::string(row.type)});
    std::vector<Estimate> amounts;
    double share = 0;
    for (const Entry& entry : row.entries) {
      const bool is_new = amounts.size() >= runs.old_count;
      for (size_t i = 0; i < entry.details.size(); ++i)
        changed.details[i][is_new ? 1 : 0] +=
            entry.details[i] / static_cast<double>(is_new ? count - runs.old_count : runs.old_count);
      amounts.push_back(entry.amount);
      share += sum > 0 ? entry.amount.value / sum : 0;
    }
    changed.change = judge_row(amounts, runs.old_count, rows.size(), share);
  }
  const auto rank = [](const ChangeRow& row) {
    return std::pair(row.change.is_real(), std::abs(row.change.difference()));
  };
  std::stable_sort(result.rows.begin(), result.rows.end(),
                   [&](const auto& a, const auto& b) { return rank(a) > rank(b); });
  return result;
}

}  // namespace jitscope::analysis
