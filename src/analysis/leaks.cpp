#include "analysis/leaks.h"

#include <algorithm>
#include <array>
#include <map>

#include "analysis/lifetimes.h"

namespace jitscope::analysis {
namespace {

constexpr size_t kLeastSamples = 8;
constexpr double kLeastGrowth = 256 << 10;
constexpr double kLeastShareOfHeap = 0.01;
constexpr double kLeastShareOfHeapForCode = 0.1;  // It grows for as long as a JIT warms up.
constexpr double kLeastShareOfQuarter = 0.1;      // Of the growth; an even leak has a third in each.

using Objects = std::vector<const Allocation*>;
using Quarters = std::array<Nanos, 3>;  // When the second, third and fourth start.

// The part of a heap's life that a full collection has judged.
struct Run {
  uint32_t last_full = 0;
  std::optional<uint32_t> earlier_full;
  Nanos end = 0;
  // A server that was idle for a while grows evenly only by the second.
  Quarters by_time{};
  Quarters by_bytes{};
  double live_bytes = 0;
};

bool survived(const Profile& profile, const Allocation& object, uint32_t collection) {
  return object.first_collection <= collection &&
         collection - object.first_collection < collections_survived(profile, object);
}

std::optional<Run> run_of(const Profile& profile, const Heap& heap, Objects objects) {
  std::optional<Run> run;
  for (uint32_t i = 0; i < heap.collections.size(); ++i) {
    if (heap.collections[i].is_full)
      run = Run{.last_full = i, .end = heap.collections[i].time - heap.collections[i].marking_time};
  }
  if (!run) return std::nullopt;
  std::erase_if(objects, [&](const Allocation* object) { return object->time >= run->end; });
  if (objects.empty()) return std::nullopt;
  std::stable_sort(objects.begin(), objects.end(), [](auto* a, auto* b) { return a->time < b->time; });

  double total = 0;
  for (const Allocation* object : objects) total += object->bytes();
  double so_far = 0;
  for (const Allocation* object : objects) {
    for (auto quarter = static_cast<size_t>(4 * so_far / std::max(total, 1.0)); quarter < 3; ++quarter)
      run->by_bytes[quarter] = object->time;
    so_far += object->bytes();
    if (survived(profile, *object, run->last_full)) run->live_bytes += object->bytes();
  }
  const Nanos start = objects.front()->time;
  for (size_t i = 0; i < 3; ++i) run->by_time[i] = start + (run->end - start) / 4 * (i + 1);
  // A last burst of allocation is not a whole run.
  if (run->end - run->by_bytes[0] < (run->end - start) / 10) run->by_bytes = run->by_time;
  for (uint32_t i = 0; i < run->last_full; ++i) {
    if (heap.collections[i].is_full && heap.collections[i].time <= run->by_bytes[2]) run->earlier_full = i;
  }
  return run;
}

// Whether what came since the earlier full collection has mostly taken the place of what was there.
bool has_levelled_off(const Profile& profile, const Run& run, const Objects& objects) {
  if (!run.earlier_full) return false;
  double came = 0;
  double went = 0;
  for (const Allocation* object : objects) {
    if (object->time >= run.end) continue;
    const bool was_live = survived(profile, *object, *run.earlier_full);
    if (was_live != survived(profile, *object, run.last_full)) (was_live ? went : came) += object->bytes();
  }
  return went > came / 2;
}

// `objects` are those of one site in one heap.
std::optional<Leak> judge(const Profile& profile, const Run& run, const Objects& objects,
                          const Quarters& quarters) {
  Leak leak;
  std::array<double, 4> born{};
  for (const Allocation* object : objects) {
    if (!object->is_alive() || object->time >= run.end || !survived(profile, *object, run.last_full))
      continue;
    born[std::upper_bound(quarters.begin(), quarters.end(), object->time) - quarters.begin()] +=
        object->bytes();
    leak.count += object->count();
    leak.bytes += object->bytes();
    ++leak.samples;
  }
  leak.growth = leak.bytes - born[0];
  const bool is_code = profile.types[objects.front()->type].coarse == format::CoarseType::script;
  if (leak.samples < kLeastSamples ||
      leak.growth <
          std::max(kLeastGrowth, (is_code ? kLeastShareOfHeapForCode : kLeastShareOfHeap) * run.live_bytes) ||
      std::min({born[1], born[2], born[3]}) < kLeastShareOfQuarter * leak.growth ||
      has_levelled_off(profile, run, objects)) {
    return std::nullopt;
  }
  leak.bytes_per_second = leak.growth * 1e9 / static_cast<double>(std::max<Nanos>(run.end - quarters[0], 1));
  return leak;
}

std::map<uint32_t, Objects> by_heap(const Objects& objects) {
  std::map<uint32_t, Objects> heaps;
  for (const Allocation* object : objects) heaps[object->heap].push_back(object);
  return heaps;
}

}  // namespace

Leaks find_leaks(const Profile& profile, const std::vector<Site>& sites) {
  Leaks leaks;
  Objects all;
  all.reserve(profile.allocations.size());
  for (const Allocation& object : profile.allocations) all.push_back(&object);
  std::map<uint32_t, Run> runs;
  for (const auto& [id, objects] : by_heap(all)) {
    const Heap& heap = profile.heaps[id];
    const auto run = run_of(profile, heap, objects);
    if (!run) continue;
    runs[id] = *run;
    leaks.judged_until = std::max(leaks.judged_until.value_or(0), run->end);
    leaks.full_collections += std::count_if(heap.collections.begin(), heap.collections.end(),
                                            [](const Collection& collection) { return collection.is_full; });
  }

  for (const Site& site : sites) {
    Leak sum{&site};
    for (const auto& [id, objects] : by_heap(site.objects)) {
      const auto run = runs.find(id);
      if (run == runs.end()) continue;
      auto leak = judge(profile, run->second, objects, run->second.by_time);
      if (!leak) leak = judge(profile, run->second, objects, run->second.by_bytes);
      if (!leak) continue;
      sum.count += leak->count;
      sum.bytes += leak->bytes;
      sum.growth += leak->growth;
      sum.bytes_per_second += leak->bytes_per_second;
      sum.samples += leak->samples;
    }
    if (sum.samples > 0) leaks.rows.push_back(sum);
  }
  std::stable_sort(leaks.rows.begin(), leaks.rows.end(),
                   [](const Leak& a, const Leak& b) { return a.growth > b.growth; });
  return leaks;
}

}  // namespace jitscope::analysis
