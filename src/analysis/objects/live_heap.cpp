#include "analysis/objects/live_heap.h"

#include <algorithm>

#include "analysis/objects/lifetimes.h"
#include "analysis/objects/native_blocks.h"

namespace jitscope::analysis {
namespace {

std::vector<LivePoint> live_blocks(const Profile& profile) {
  constexpr Nanos kPoints = 500;
  Nanos from = UINT64_MAX;
  Nanos to = 0;
  for (const AllocationPeriod& period : profile.allocation_periods) {
    if (period.from == period.to) continue;
    from = std::min(from, period.from);
    to = std::max(to, period.to);
  }
  if (from >= to) return {};
  const Nanos step = (to - from) / kPoints + 1;
  const auto first_point_from = [&](Nanos time) {
    return std::min((std::clamp(time, from, to) - from + step - 1) / step, kPoints);
  };
  std::vector<double> changes(kPoints + 1);
  for_each_object(profile, [&](const Allocation& block) {
    changes[first_point_from(block.time)] += block.bytes();
    changes[first_point_from(std::min(block.died, profile.end_of(block.thread)))] -= block.bytes();
  });
  std::vector<LivePoint> points;
  double bytes = 0;
  for (Nanos i = 0; from + i * step < to; ++i) {
    bytes += changes[i];
    points.push_back({from + i * step, std::max(bytes, 0.0)});
  }
  return points;
}

}  // namespace

std::vector<LivePoint> live_heap(const Profile& profile) {
  if (shows_native(profile)) return live_blocks(profile);
  std::vector<std::vector<double>> changes(profile.heaps.size());  // At each collection.
  for_each_object(profile, [&](const Allocation& object) {
    std::vector<double>& heap = changes[object.heap];
    heap.resize(profile.heaps[object.heap].collections.size() + 1);
    const uint32_t survived = collections_survived(profile, object);
    if (survived == 0) return;
    heap[object.first_collection] += object.bytes();
    heap[object.first_collection + survived] -= object.bytes();
  });

  struct Step {
    LivePoint change;
    bool is_shown;
  };
  std::vector<Step> steps;
  for (size_t id = 0; id < changes.size(); ++id) {
    const Heap& heap = profile.heaps[id];
    if (changes[id].empty()) continue;
    for (size_t i = 0; i < heap.collections.size(); ++i)
      steps.push_back({{heap.collections[i].time, changes[id][i], heap.collections[i].is_full}, true});
    steps.push_back({{profile.end_of_process(heap.process), changes[id].back()}, false});
  }
  std::stable_sort(steps.begin(), steps.end(),
                   [](const Step& a, const Step& b) { return a.change.time < b.change.time; });

  std::vector<LivePoint> points;
  double bytes = 0;
  for (const auto& [change, is_shown] : steps) {
    bytes += change.bytes;
    if (is_shown) points.push_back({change.time, std::max(bytes, 0.0), change.is_full});
  }
  return points;
}

}  // namespace jitscope::analysis
