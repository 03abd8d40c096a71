#include "analysis/events/gc_summary.h"

#include <algorithm>
#include <map>
#include <numeric>

namespace jitscope::analysis {
namespace {

PauseStatistics statistics(std::string_view kind, std::vector<Nanos>& durations) {
  std::sort(durations.begin(), durations.end());
  const auto percentile = [&](size_t percent) {
    return durations[(durations.size() * percent + 99) / 100 - 1];
  };
  return {kind,
          durations.size(),
          std::accumulate(durations.begin(), durations.end(), Nanos{0}),
          percentile(50),
          percentile(90),
          percentile(99),
          durations.back()};
}

}  // namespace

std::vector<PauseStatistics> summarize_gc(const Profile& profile) {
  std::map<std::string_view, std::vector<Nanos>> by_kind;
  std::vector<Nanos> all;
  for (const GcPause& pause : profile.pauses) {
    by_kind[profile.texts[pause.kind]].push_back(pause.duration);
    all.push_back(pause.duration);
  }
  std::vector<PauseStatistics> result;
  result.reserve(by_kind.size() + 1);
  for (auto& [kind, durations] : by_kind) result.push_back(statistics(kind, durations));
  if (!all.empty()) result.push_back(statistics("all", all));
  return result;
}

}  // namespace jitscope::analysis
