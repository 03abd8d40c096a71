#pragma once

// Keeps the time series of a page to a bounded size.

#include <algorithm>
#include <array>

#include "cli/page/page_writer.h"

namespace jitscope::cli {

// A table for the page, whose rows have a time, keys and values. Past a limit, rows with the same keys are
// added up over short spans of time, so a page stays small however long the recording is, and its totals stay
// right.
template <size_t kKeys, size_t kValues>
class TimedSums {
 public:
  using Keys = std::array<uint64_t, kKeys>;
  using Values = std::array<double, kValues>;

  explicit TimedSums(size_t limit = 300'000) : limit_(limit) {}

  void add(Nanos time, const Keys& keys, const Values& values) {
    rows_.push_back({time / step_ * step_, keys, values});
    last_ = std::max(last_, time);
    if (rows_.size() > limit_) coarsen();
  }

  bool empty() const { return rows_.empty(); }

  template <class NewKey>
  void change_key(size_t index, NewKey new_key) {
    for (Row& row : rows_) row.keys[index] = new_key(row.keys[index]);
  }

  // A column for each name. `time` has the microseconds since the row before.
  void write(PageWriter& json, const std::array<const char*, kKeys>& keys,
             const std::array<const char*, kValues>& values) {
    std::stable_sort(rows_.begin(), rows_.end(), [](const Row& a, const Row& b) { return a.time < b.time; });
    Nanos before = 0;
    json.column("time", rows_,
                [&](const Row& row) { return (row.time - std::exchange(before, row.time)) / 1000; });
    for (size_t i = 0; i < kKeys; ++i)
      json.column(keys[i], rows_, [&](const Row& row) { return row.keys[i]; });
    for (size_t i = 0; i < kValues; ++i)
      json.column(values[i], rows_, [&](const Row& row) { return row.values[i]; });
  }

 private:
  static constexpr Nanos kLeastSpans = 1000;  // A timeline needs about one for each pixel.

  struct Row {
    Nanos time;
    Keys keys;
    Values values;
  };

  void coarsen() {
    while (step_ * 2 * kLeastSpans <= last_) step_ *= 2;
    for (Row& row : rows_) row.time = row.time / step_ * step_;
    const auto place = [](const Row& row) { return std::tie(row.time, row.keys); };
    std::sort(rows_.begin(), rows_.end(), [&](const Row& a, const Row& b) { return place(a) < place(b); });
    size_t kept = 0;
    for (size_t next = 1; next < rows_.size(); ++next) {
      if (place(rows_[next]) != place(rows_[kept])) {
        rows_[++kept] = rows_[next];
        continue;
      }
      for (size_t i = 0; i < kValues; ++i) rows_[kept].values[i] += rows_[next].values[i];
    }
    rows_.resize(kept + 1);
    limit_ = std::max(limit_, 2 * rows_.size());
  }

  size_t limit_;
  Nanos step_ = 1000;
  Nanos last_ = 0;
  std::vector<Row> rows_;
};

}  // namespace jitscope::cli
