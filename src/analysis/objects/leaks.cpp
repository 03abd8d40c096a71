#include "analysis/objects/leaks.h"

#include <algorithm>
#include <array>
#include <map>

#include "analysis/objects/leak_evidence.h"
#include "analysis/objects/leak_verdict.h"
#include "analysis/objects/native_blocks.h"
#include "analysis/objects/native_leaks.h"

namespace jitscope::analysis {
namespace {

using namespace leak_check;

constexpr size_t kLeastSamples = 8;
constexpr size_t kLeastCertainSamples = 4;        // Of objects so large that each was sure to be chosen.
constexpr double kLeastShareOfHeapForCode = 0.1;  // It grows for as long as a JIT warms up.
constexpr double kLeastShareOfQuarter = 0.1;      // Of the growth; an even leak has a third in each.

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

bool was_kept(const Profile& profile, const Run& run, const Allocation& object) {
  return object.time < run.end && survived(profile, object, run.last_full) &&
         (object.is_alive() || object.last_collection >= run.collections);
}

// `objects` are those of one site in one heap.
std::optional<Leak> judge(const Profile& profile, const Run& run, const Objects& objects,
                          const Quarters& quarters) {
  Leak leak;
  std::array<double, 4> born{};
  for (const Allocation* object : objects) {
    if (!was_kept(profile, run, *object)) continue;
    born[std::upper_bound(quarters.begin(), quarters.end(), object->time) - quarters.begin()] +=
        object->bytes();
    leak.count += object->count();
    leak.bytes += object->bytes();
    ++leak.samples;
  }
  leak.growth = leak.bytes - born[0];
  const bool is_code = profile.types[objects.front()->type].coarse == format::CoarseType::script;
  const bool is_certain = leak.count < 1.01 * static_cast<double>(leak.samples) &&
                          leak.growth > kTellingSamples * run.bytes_per_sample;
  if (leak.samples < (is_certain ? kLeastCertainSamples : kLeastSamples) ||
      leak.growth <
          std::max(kLeastGrowth, (is_code ? kLeastShareOfHeapForCode : kLeastShareOfHeap) * run.live_bytes) ||
      std::min({born[1], born[2], born[3]}) < kLeastShareOfQuarter * leak.growth ||
      has_levelled_off(profile, run, objects)) {
    return std::nullopt;
  }
  leak.bytes_per_second = leak.growth * 1e9 / static_cast<double>(std::max<Nanos>(run.end - quarters[0], 1));
  return leak;
}

std::optional<Leak> judge(const Profile& profile, const Evidence& evidence, const Objects& objects) {
  for (const std::optional<Run>& run : {evidence.at_exit, evidence.running}) {
    if (!run) continue;
    if (auto leak = judge(profile, *run, objects, run->by_time)) return leak;
    if (auto leak = judge(profile, *run, objects, run->by_bytes)) return leak;
    if (!run->by_collections) continue;
    if (auto leak = judge(profile, *run, objects, *run->by_collections)) return leak;
  }
  return std::nullopt;
}

std::map<uint32_t, Objects> by_heap(const Objects& objects) {
  std::map<uint32_t, Objects> heaps;
  for (const Allocation* object : objects) heaps[object->heap].push_back(object);
  return heaps;
}

}  // namespace

Leaks find_leaks(const Profile& profile, const std::vector<Site>& sites) {
  if (shows_native(profile)) return find_native_leaks(profile, sites);
  std::map<uint32_t, Objects> heaps;
  for (uint32_t id = 0; id < profile.heaps.size(); ++id) heaps[id];
  for (const Allocation& object : profile.allocations) heaps[object.heap].push_back(&object);
  std::vector<Evidence> evidence;
  evidence.reserve(heaps.size());
  for (const auto& [id, objects] : heaps)
    evidence.push_back(evidence_of(profile, profile.heaps[id], objects));
  Leaks leaks;
  add_verdict(profile, evidence, leaks);

  for (const Site& site : sites) {
    Leak sum{&site};
    for (const auto& [id, objects] : by_heap(site.objects)) {
      const auto leak = judge(profile, evidence[id], objects);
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
