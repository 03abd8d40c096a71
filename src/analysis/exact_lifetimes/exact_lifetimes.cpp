#include "analysis/exact_lifetimes/exact_lifetimes.h"

#include <algorithm>

namespace jitscope::analysis {

ExactLifetimes::ExactLifetimes(const Selection& selection, Grouping grouping)
    : filter_(selection),
      index_(grouping, grouping != Grouping::function),
      last_places_(grouping == Grouping::stack ? Grouping::stack : Grouping::line, false) {}

void ExactLifetimes::on_allocation(ProcessId process, const AllocationPoint& at) {
  curves_[process].heap.add(at);
}

void ExactLifetimes::on_life(const Profile& profile, const Life& life) {
  if (!filter_.keeps(profile, life)) return;
  ProcessCurves& curves = curves_[profile.threads[life.born.thread].process];
  curves.has_objects = true;
  curves.heap.add(life);
  curves.nursery.add(life);

  const uint32_t number = index_.number_of(profile, life.type, life.born.stack);
  if (number == sites_.size()) sites_.push_back({index_.site(profile, number)});
  ExactSite& site = sites_[number];
  site.site.count += 1;
  site.site.bytes += static_cast<double>(life.size);
  const uint64_t age = life.last.clock - life.born.clock;
  site.allocations.add(age, life.is_alive);
  site.bytes.add(life.last.bytes - life.born.bytes, life.is_alive);
  site.time.add(life.last.time - life.born.time, life.is_alive);
  if (life.is_alive) {
    ++site.alive;
    site.alive_bytes += life.size;
    return;
  }
  ++site.deaths[last_places_.number_of(profile, 0, life.last.stack)];
  size_t digits = 0;
  for (uint64_t rest = age; rest > 0; rest /= 10) ++digits;
  if (digits >= histogram_.size()) histogram_.resize(digits + 1);
  ++histogram_[digits].count;
  histogram_[digits].bytes += life.size;
}

std::vector<const ExactSite*> ExactLifetimes::sites() const {
  std::vector<const ExactSite*> sorted;
  sorted.reserve(sites_.size());
  for (const ExactSite& site : sites_) sorted.push_back(&site);
  std::stable_sort(sorted.begin(), sorted.end(),
                   [](const ExactSite* a, const ExactSite* b) { return a->site.bytes > b->site.bytes; });
  return sorted;
}

std::vector<std::pair<const std::vector<SitePlace>*, uint64_t>> ExactLifetimes::deaths_of(
    const ExactSite& site) const {
  std::vector<std::pair<const std::vector<SitePlace>*, uint64_t>> deaths;
  for (const auto& [number, count] : site.deaths)
    deaths.emplace_back(&last_places_.places(static_cast<uint32_t>(number)), count);
  std::sort(deaths.begin(), deaths.end(), [](const auto& a, const auto& b) {
    return a.second != b.second ? a.second > b.second : *a.first < *b.first;
  });
  return deaths;
}

void LifeList::on_life(const Profile& profile, const Life& life) {
  if (filter_.keeps(profile, life)) lives_.push_back(life);
}

std::vector<Life> LifeList::take(const Profile& profile) {
  const auto order = [&](const Life& life) {
    return std::pair(profile.threads[life.born.thread].process, life.born.clock);
  };
  std::sort(lives_.begin(), lives_.end(), [&](const Life& a, const Life& b) { return order(a) < order(b); });
  return std::move(lives_);
}

}  // namespace jitscope::analysis
