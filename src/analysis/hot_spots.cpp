#include "analysis/hot_spots.h"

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

}  // namespace

Nanos total_time(const Profile& profile) {
  return std::accumulate(profile.samples.begin(), profile.samples.end(), Nanos{0},
                         [](Nanos sum, const Sample& sample) { return sum + sample.weight; });
}

std::vector<HotSpot> hot_spots(const Profile& profile, const Attribution& attribution,
                               Granularity granularity) {
  auto [rows, of_frame] = Rows(profile, granularity);
  std::vector<Nanos> weights(profile.stacks.size());
  for (const Sample& sample : profile.samples) {
    weights[sample.stack] += sample.weight;
    if (const auto owner = attribution.owner_of(sample)) rows[of_frame[*owner]].own += sample.weight;
  }
  std::vector<StackId> counted_for(rows.size(), kEmptyStack);
  for (StackId leaf = 1; leaf < weights.size(); ++leaf) {
    if (weights[leaf] == 0) continue;
    rows[of_frame[profile.stacks[leaf].frame]].self += weights[leaf];
    for (StackId stack = leaf; stack != kEmptyStack; stack = profile.stacks[stack].parent) {
      const uint32_t row = of_frame[profile.stacks[stack].frame];
      if (std::exchange(counted_for[row], leaf) != leaf) rows[row].total += weights[leaf];
    }
  }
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
