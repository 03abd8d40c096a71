#include "analysis/cpu/hot_spots.h"

#include <numeric>
#include <tuple>

namespace jitscope::analysis {
namespace {

// Rows with no time yet, and the row of each frame.
struct Rows {
  std::vector<HotSpot> rows;
  std::vector<uint32_t> of_frame;

  Rows(const Profile& profile, Granularity granularity) {
    Interner<std::tuple<FunctionId, TextId, uint32_t>> keys;
    for (FrameId id = 0; id < profile.frames.size(); ++id) {
      const Frame& frame = profile.frames[id];
      const Function& function = profile.functions[frame.function];
      const bool by_line = granularity == Granularity::line;
      of_frame.push_back(keys.intern({frame.function, by_line ? frame.file : 0, by_line ? frame.line : 0}));
      if (of_frame.back() < rows.size()) continue;
      rows.push_back({frame.function, by_line ? profile.texts[frame.file] : function.file,
                      by_line ? frame.line : function.line});
    }
  }
};

// Depth first. It calls `visit(id, true)` on the way into each stack, and `visit(id, false)` on the way out.
template <class Visit>
void walk(const StackTable& stacks, Visit visit) {
  std::vector<StackId> next_child(stacks.size());
  std::vector<StackId> sibling(stacks.size());
  for (StackId id = stacks.size() - 1; id > 0; --id)
    sibling[id] = std::exchange(next_child[stacks[id].parent], id);
  for (StackId id = kEmptyStack; id != kEmptyStack || next_child[id] != kEmptyStack;) {
    const StackId child = next_child[id];
    next_child[id] = sibling[child];
    visit(child != kEmptyStack ? child : id, child != kEmptyStack);
    id = child != kEmptyStack ? child : stacks[id].parent;
  }
}

}  // namespace

Nanos total_time(const Profile& profile) {
  return std::accumulate(profile.samples.begin(), profile.samples.end(), Nanos{0},
                         [](Nanos sum, const Sample& sample) { return sum + sample.weight; });
}

void condense_samples(Profile& profile) {
  std::vector<Sample>& samples = profile.samples;
  std::vector<size_t> latest(profile.stacks.size());
  size_t kept = 0;
  for (const Sample& sample : samples) {
    Sample& sum = samples[latest[sample.stack]];
    if (kept > 0 && sum.stack == sample.stack && sum.thread == sample.thread &&
        sum.activity == sample.activity) {
      sum.weight += sample.weight;
    } else {
      latest[sample.stack] = kept;
      samples[kept++] = sample;
    }
  }
  samples.resize(kept);
}

std::vector<Nanos> inclusive_times(const Profile& profile, std::span<const uint32_t> row_of_frame,
                                   size_t rows) {
  const StackTable& stacks = profile.stacks;
  std::vector<Nanos> weights(stacks.size());
  for (const Sample& sample : profile.samples) weights[sample.stack] += sample.weight;
  for (StackId id = stacks.size() - 1; id > 0; --id) weights[stacks[id].parent] += weights[id];
  // Only a row's outermost frame on a stack counts.
  std::vector<Nanos> totals(rows);
  std::vector<uint32_t> open(rows);
  walk(stacks, [&](StackId id, bool is_entry) {
    const uint32_t row = row_of_frame[stacks[id].frame];
    if (!is_entry) --open[row];
    if (is_entry && open[row]++ == 0) totals[row] += weights[id];
  });
  return totals;
}

std::vector<HotSpot> hot_spots(const Profile& profile, const Attribution& attribution,
                               Granularity granularity) {
  Rows table(profile, granularity);
  std::vector<HotSpot>& rows = table.rows;
  const std::vector<uint32_t>& of_frame = table.of_frame;
  for (const Sample& sample : profile.samples) {
    rows[of_frame[profile.stacks[sample.stack].frame]].self += sample.weight;
    if (const auto owner = attribution.owner_of(sample)) rows[of_frame[*owner]].own += sample.weight;
  }
  const std::vector<Nanos> totals = inclusive_times(profile, of_frame, rows.size());
  for (size_t row = 0; row < rows.size(); ++row) rows[row].total = totals[row];
  std::erase_if(rows, [](const HotSpot& row) { return row.total == 0; });
  std::stable_sort(rows.begin(), rows.end(), [](const HotSpot& a, const HotSpot& b) {
    return std::tie(a.self, a.total) > std::tie(b.self, b.total);
  });
  return std::move(rows);
}

std::vector<Finding> findings(const Profile& profile, const Attribution& attribution) {
  const Rows lines(profile, Granularity::line);
  const auto advice_and_line = [&](const Sample& sample) {
    const std::string_view advice = attribution.advice_for(sample);
    return std::pair(advice, advice.empty() ? 0 : lines.of_frame[*attribution.owner_of(sample)]);
  };
  std::vector<Finding> result;
  for (const auto& [key, time] : time_by(profile, advice_and_line)) {
    const std::string_view advice = key.first;
    if (advice.empty()) continue;
    auto finding =
        std::find_if(result.begin(), result.end(), [&](const Finding& f) { return f.advice == advice; });
    if (finding == result.end()) finding = result.insert(finding, {advice});
    finding->time += time;
    finding->lines.emplace_back(lines.rows[key.second]).own = time;
  }
  std::stable_sort(result.begin(), result.end(),
                   [](const Finding& a, const Finding& b) { return a.time > b.time; });
  return result;
}

}  // namespace jitscope::analysis
