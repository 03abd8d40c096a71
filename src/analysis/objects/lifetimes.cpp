#include "analysis/objects/lifetimes.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/objects/kaplan_meier.h"

namespace jitscope::analysis {

Percentiles percentiles_of(std::vector<WeightedLength>& lives) {
  double alive = 0;
  double all = 0;
  for (const WeightedLength& life : lives) {
    alive += life.is_open ? life.weight : 0;
    all += life.weight;
  }
  if (!has_percentiles(alive, all)) return {};
  std::sort(lives.begin(), lives.end(), [](const auto& a, const auto& b) { return ends_before(a, b); });
  Percentiles result;
  size_t next = 0;
  estimate_survival(lives, [&](const WeightedLength& life, double surviving) {
    while (next < result.size() && has_reached_percentile(surviving, kLifetimePercentiles[next]))
      result[next++] = life.length;
  });
  return result;
}

std::optional<std::string> drop_unfollowed(Profile& profile) {
  const auto is_unfollowed = [](const Allocation& object) { return !object.is_followed; };
  const size_t total = profile.allocations.size();
  std::erase_if(profile.carried, is_unfollowed);
  const size_t dropped = std::erase_if(profile.allocations, is_unfollowed);
  if (dropped == 0) return std::nullopt;
  return fmt::format("{} of {} sampled objects are left out, since their deaths were not reported", dropped,
                     total);
}

Nanos age_of(const Profile& profile, const Allocation& object) {
  const Nanos end =
      object.is_alive() ? std::min(profile.end_of(object.thread), profile.selected_until) : object.died;
  return std::max(end, object.time) - object.time;
}

uint32_t collections_survived(const Profile& profile, const Allocation& object) {
  if (object.is_native) return 0;
  const auto count = static_cast<uint32_t>(profile.heaps[object.heap].collections.size());
  const uint32_t end = object.is_alive() ? count : std::min(object.last_collection, count);
  return std::max(end, object.first_collection) - object.first_collection;
}

Lifetimes summarize_lifetimes(const Profile& profile, std::span<const Allocation* const> objects) {
  Lifetimes result;
  std::vector<WeightedLength> times;
  std::vector<WeightedLength> collections;
  for (const Allocation* object : objects) {
    const double count = object->count();
    const bool is_young = object->space == Space::young && !object->is_promoted;
    (object->is_alive() ? result.alive : is_young ? result.died_young : result.died_old) += count;
    if (object->is_alive()) result.alive_bytes += object->bytes();
    if (object->is_promoted) result.promoted += count;
    times.push_back({age_of(profile, *object), object->is_alive(), count});
    // One that is alive has yet to meet its next collection, so it is known to outlast only the one before.
    const uint32_t survived = collections_survived(profile, *object);
    if (!object->is_alive()) collections.push_back({survived, false, count});
    if (object->is_alive() && survived > 0) collections.push_back({survived - 1, true, count});
  }
  result.time = percentiles_of(times);
  if (has_percentiles(result.alive, result.alive + result.died_young + result.died_old))
    result.collections = percentiles_of(collections);
  return result;
}

}  // namespace jitscope::analysis
