#include "analysis/events/turn_search.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace jitscope::analysis {
namespace {

constexpr size_t kLongestInterruption = 3;  // In samples.
constexpr size_t kNeighbours = 16;          // On each side.
constexpr size_t kLongVisitsPerResumption = 8;
constexpr double kRiskOfFalseTurn = 0.01;  // For each path.

// Calls `found(path, first, end)` for each visit. The visits of one path come in order.
template <class Found>
void for_each_visit(std::span<const LoopStep> steps, const StackTable& paths, Found found) {
  std::vector<std::pair<StackId, size_t>> open;  // With the first step, outermost first.
  for (size_t i = 0; i <= steps.size(); ++i) {
    const bool goes_on = i < steps.size() && !steps[i].follows_idle && !steps[i].follows_return;
    std::vector<StackId> entered;
    // A parent's id is smaller than its children's, so the larger of the two is not a shared one.
    for (StackId path = i < steps.size() ? steps[i].path : kEmptyStack;;) {
      const StackId innermost = open.empty() ? kEmptyStack : open.back().first;
      if (!open.empty() && (!goes_on || innermost > path)) {
        found(innermost, open.back().second, i);
        open.pop_back();
      } else if (path != innermost) {
        entered.push_back(std::exchange(path, paths[path].parent));
      } else {
        break;
      }
    }
    for (; !entered.empty(); entered.pop_back()) open.emplace_back(entered.back(), i);
  }
}

// All visits of one path.
class Visits {
 public:
  void add(StepRange visit, std::span<const LoopStep> steps, Nanos least_busy) {
    const size_t last_end = all_.empty() ? 0 : all_.back().end;
    const bool resumes = !all_.empty() && visit.first - last_end <= kLongestInterruption &&
                         std::none_of(&steps[last_end], &steps[visit.first] + 1,
                                      [](const LoopStep& step) { return step.follows_idle; });
    resumes_.push_back(resumes);
    resumptions_ += resumes ? 1 : 0;
    long_visits_ += visit.busy >= least_busy ? 1 : 0;
    all_.push_back(visit);
  }

  const std::vector<StepRange>& all() const { return all_; }

  bool is_one_turn(size_t index, std::span<const LoopStep> steps) const {
    const StepRange& visit = all_[index];
    const size_t gaps = std::count_if(&steps[visit.first] + 1, steps.data() + visit.end,
                                      [](const LoopStep& step) { return step.follows_gap; });
    // A path that often resumes may hide short calls in any visit. So may one that was off the CPU many
    // times.
    const bool is_suspect = (resumptions_ >= 2 && resumptions_ * kLongVisitsPerResumption >= long_visits_) ||
                            (resumptions_ >= 1 && gaps >= 2);
    size_t first = index;
    size_t end = index + 1;
    while (index - first < kNeighbours && first > 0 && (is_suspect || resumes_[first])) --first;
    while (end - index <= kNeighbours && end < all_.size() && (is_suspect || resumes_[end])) ++end;
    if (end - first == 1) return true;
    // Samples fall between turns less often once Node's code is optimised. So short visits on one side of a
    // series prove nothing.
    const bool is_in_series = resumes_[index] || (index + 1 < all_.size() && resumes_[index + 1]);
    if (is_suspect && is_in_series &&
        std::max(chance_beside(visit, first, index), chance_beside(visit, index + 1, end)) > kRiskOfFalseTurn)
      return false;
    return chance_beside(visit, first, end) * static_cast<double>(all_.size()) < kRiskOfFalseTurn;
  }

 private:
  // The chance that an exponential length is so large, given the other visits from `first` to `end`.
  double chance_beside(const StepRange& visit, size_t first, size_t end) const {
    double sum = 0;
    double count = 0;
    for (size_t i = first; i < end; ++i) {
      if (&all_[i] == &visit) continue;
      sum += static_cast<double>(all_[i].busy);
      ++count;
    }
    return count > 0 ? std::pow(1 + static_cast<double>(visit.busy) / sum, -count) : 1;
  }

  std::vector<StepRange> all_;
  std::vector<bool> resumes_;  // By visit: it follows the one before at once.
  size_t resumptions_ = 0;
  size_t long_visits_ = 0;
};

}  // namespace

FoundTurns find_turns(std::span<const LoopStep> steps, const StackTable& paths, Nanos least_busy) {
  std::vector<Nanos> busy_before = {0};
  for (const LoopStep& step : steps) busy_before.push_back(busy_before.back() + step.busy);

  // Few paths have a long visit, and only their visits are kept.
  std::map<StackId, Visits> visits;
  std::vector<bool> is_kept(paths.size());
  for_each_visit(steps, paths, [&](StackId path, size_t first, size_t end) {
    if (busy_before[end] - busy_before[first] >= least_busy) is_kept[path] = true;
  });
  for_each_visit(steps, paths, [&](StackId path, size_t first, size_t end) {
    if (is_kept[path])
      visits[path].add({first, end, busy_before[end] - busy_before[first]}, steps, least_busy);
  });

  // Callers come before the paths that they call.
  FoundTurns found;
  std::vector<bool> is_taken(steps.size());
  for (const auto& [path, own] : visits) {
    for (size_t i = 0; i < own.all().size(); ++i) {
      const StepRange& visit = own.all()[i];
      if (visit.busy < least_busy || is_taken[visit.first]) continue;
      if (own.is_one_turn(i, steps)) {
        found.turns.push_back(visit);
        for (size_t step = visit.first; step < visit.end; ++step) is_taken[step] = true;
      } else if (paths[path].parent == kEmptyStack) {
        found.unresolved.push_back(visit);
      }
    }
  }

  std::vector<StepRange> rest;
  for (const StepRange& visit : found.unresolved) {
    for (size_t first = visit.first, end = first; first < visit.end; first = ++end) {
      while (end < visit.end && !is_taken[end]) ++end;
      if (const Nanos busy = busy_before[end] - busy_before[first]; busy >= least_busy)
        rest.push_back({first, end, busy});
    }
  }
  found.unresolved = std::move(rest);
  for (std::vector<StepRange>* ranges : {&found.turns, &found.unresolved})
    std::sort(ranges->begin(), ranges->end(), [](const auto& a, const auto& b) { return a.first < b.first; });
  return found;
}

}  // namespace jitscope::analysis
