#include "analysis/exact_lifetimes/distribution.h"

#include <algorithm>
#include <bit>

namespace jitscope::analysis {
namespace {

constexpr size_t kMaxExactLengths = size_t{1} << 16;
constexpr int kKeptBits = 11;

uint64_t rounded(uint64_t length) {
  const int dropped = std::max(static_cast<int>(std::bit_width(length)) - kKeptBits, 0);
  return length >> dropped << dropped;
}

}  // namespace

void Distribution::add(uint64_t length, bool is_open) {
  constexpr size_t kLeastBatch = 64;
  const Entry entry{is_rounded_ ? rounded(length) : length, is_open, 1};
  if (entries_.size() > merged_ && entries_.back().key() == entry.key()) return void(++entries_.back().count);
  entries_.push_back(entry);
  if (entries_.size() >= 2 * merged_ + kLeastBatch) merge();
}

void Distribution::merge() {
  const auto is_before = [](const Entry& a, const Entry& b) { return a.key() < b.key(); };
  const auto middle = entries_.begin() + static_cast<ptrdiff_t>(merged_);
  std::sort(middle, entries_.end(), is_before);
  std::inplace_merge(entries_.begin(), middle, entries_.end(), is_before);
  merged_ = 0;
  for (const Entry entry : entries_) {
    if (merged_ > 0 && entries_[merged_ - 1].key() == entry.key()) {
      entries_[merged_ - 1].count += entry.count;
    } else {
      entries_[merged_++] = entry;
    }
  }
  entries_.resize(merged_);
  if (is_rounded_ || merged_ <= kMaxExactLengths) return;
  is_rounded_ = true;
  for (Entry& entry : entries_) entry.length = rounded(entry.length);
  merged_ = 0;
  merge();
}

Distribution Distribution::settled() const {
  Distribution copy = *this;
  copy.merge();
  return copy;
}

Percentiles Distribution::percentiles() const {
  std::vector<WeightedLength> lengths;
  for (const Entry& entry : settled().entries_)
    lengths.push_back({entry.length, entry.is_open != 0, static_cast<double>(entry.count)});
  return percentiles_of(lengths);
}

}  // namespace jitscope::analysis
