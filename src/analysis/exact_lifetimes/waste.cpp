#include "analysis/exact_lifetimes/waste.h"

#include <algorithm>

namespace jitscope::analysis {
namespace {

double byte_seconds_of(const Life& life) {
  return static_cast<double>(life.size) * static_cast<double>(life.held) / 1e9;
}

bool wastes_more(const WasteSum& a, const WasteSum& b) {
  return std::pair(a.byte_seconds, a.bytes) > std::pair(b.byte_seconds, b.bytes);
}

// The collection that promotes an object is the first to be reported after that.
bool died_soon_after_promotion(const Profile& profile, const Life& life) {
  if (life.promoted == Life::kNever) return false;
  const std::vector<Collection>& collections = profile.heaps[life.heap].collections;
  const auto promoting = std::ranges::lower_bound(collections, life.promoted, {}, &Collection::time);
  return promoting != collections.end() &&
         (collections.end() - promoting <= Waste::kSoon || life.last.time < promoting[Waste::kSoon].time);
}

}  // namespace

void WasteSum::add(const Life& life) {
  ++count;
  bytes += life.size;
  byte_seconds += byte_seconds_of(life);
}

Waste::Waste(const Selection& selection, Grouping grouping)
    : filter_(selection),
      index_(grouping, grouping != Grouping::function),
      last_places_(grouping == Grouping::stack ? Grouping::stack : Grouping::line, false) {}

void Waste::on_allocation(ProcessId /*process*/, const AllocationPoint& at) {
  first_time_ = std::min(first_time_, at.time);
  last_time_ = std::max(last_time_, at.time);
}

void Waste::on_life(const Profile& profile, const Life& life) {
  const ProcessId process = profile.threads[life.born.thread].process;
  if (life.is_young) with_nursery_.insert(process);
  if (!filter_.keeps(profile, life)) return;
  selected_.insert(process);

  const uint32_t number = index_.number_of(profile, life.type, life.born.stack);
  if (number == sites_.size()) sites_.push_back({index_.site(profile, number)});
  WasteSite& site = sites_[number];
  site.site.count += 1;
  if (life.is_alive) return;

  const uint32_t place = last_places_.number_of(profile, 0, life.last.stack);
  for (WasteSum* sum : {&total_, &site.dead.sum, &site.dead.drops[place]}) sum->add(life);
  if (!life.is_young || life.promoted != Life::kNever) site.old_byte_seconds += byte_seconds_of(life);
  if (!died_soon_after_promotion(profile, life)) return;
  for (WasteSum* sum : {&total_promoted_, &site.promoted.sum, &site.promoted.drops[place]}) sum->add(life);
}

std::vector<const WasteSite*> Waste::ranked(WasteGroup WasteSite::*group) const {
  std::vector<const WasteSite*> sorted;
  for (const WasteSite& site : sites_) {
    if ((site.*group).sum.count > 0) sorted.push_back(&site);
  }
  std::ranges::stable_sort(sorted, wastes_more, [&](const WasteSite* site) { return (site->*group).sum; });
  return sorted;
}

std::vector<Waste::Drop> Waste::drops_of(const WasteGroup& group) const {
  std::vector<Drop> drops;
  for (const auto& [number, sum] : group.drops)
    drops.emplace_back(&last_places_.places(static_cast<uint32_t>(number)), sum);
  std::ranges::sort(drops, [](const Drop& a, const Drop& b) {
    return wastes_more(a.second, b.second) || (!wastes_more(b.second, a.second) && *a.first < *b.first);
  });
  return drops;
}

std::optional<ProcessId> Waste::process_without_nursery() const {
  const auto found =
      std::ranges::find_if(selected_, [&](ProcessId id) { return !with_nursery_.contains(id); });
  return found != selected_.end() ? std::optional(*found) : std::nullopt;
}

}  // namespace jitscope::analysis
