#include "cli/record/live/live_table.h"

#include <algorithm>
#include <tuple>

namespace jitscope::cli {

void LiveTable::add(const analysis::Profile& profile) {
  recent_ = {profile.duration, analysis::total_time(profile), profile.samples.size()};
  all_ = {all_.length + recent_.length, all_.sampled + recent_.sampled, all_.samples + recent_.samples};
  for (auto& [function, entry] : rows_) entry.recent = {};
  const analysis::Attribution attribution(profile);
  for (const analysis::HotSpot& spot : hot_spots(profile, attribution, granularity_)) {
    analysis::Function key = profile.functions[spot.function];
    key.file = spot.file;
    key.line = spot.line;
    Entry& entry = rows_[key];
    for (Times* times : {&entry.recent, &entry.all})
      *times = {times->self + spot.self, times->own + spot.own, times->total + spot.total};
  }
  if (rows_.size() > capacity_) forget_coldest();
}

void LiveTable::forget_coldest() {
  decltype(rows_) kept;
  // Half are chosen by their total, and up to a quarter more for being hot just now.
  for (const Row& row : hottest(kTotal, capacity_ / 2)) kept.insert(*rows_.find(*row.function));
  for (const Row& row : hottest(kRecentTotal, capacity_ / 4)) kept.insert(*rows_.find(*row.function));
  rows_ = std::move(kept);
}

void LiveTable::reset() {
  rows_.clear();
  recent_ = all_ = {};
}

std::vector<LiveTable::Row> LiveTable::hottest(Column order, size_t limit, bool is_own) const {
  std::vector<Row> rows;
  rows.reserve(rows_.size());
  const auto self = is_own ? &Times::own : &Times::self;
  for (const auto& [function, entry] : rows_) {
    if (!is_own || function.kind == analysis::FunctionKind::managed)
      rows.push_back({&function, {entry.recent.*self, entry.recent.total, entry.all.*self, entry.all.total}});
  }
  const auto end = rows.begin() + static_cast<ptrdiff_t>(std::min(limit, rows.size()));
  std::partial_sort(rows.begin(), end, rows.end(), [&](const Row& a, const Row& b) {
    return std::tie(b.times[order], b.times[kSelf], b.times[kTotal], *a.function) <
           std::tie(a.times[order], a.times[kSelf], a.times[kTotal], *b.function);
  });
  rows.erase(end, rows.end());
  return rows;
}

}  // namespace jitscope::cli
