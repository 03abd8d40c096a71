#include "analysis/exact_lifetimes/heap_curves.h"

#include <algorithm>

namespace jitscope::analysis {
namespace {

// Which filling of a nursery an allocation belongs to. One that does not fit starts the next.
uint64_t filling(uint64_t allocated, unsigned shift) {
  return (std::max<uint64_t>(allocated, 1) - 1) >> shift;
}

}  // namespace

void HeapCurve::add(const AllocationPoint& at) {
  if (at.clock % step_ != 0) return;
  changes_.back().at = at;
  changes_.emplace_back();
  if (changes_.size() <= kMaxPoints) return;
  for (size_t i = 0; i < kMaxPoints / 2; ++i) {
    const Point dropped = changes_[2 * i];
    const Point kept = changes_[2 * i + 1];
    changes_[i] = {kept.at, dropped.live + kept.live, dropped.held + kept.held};
  }
  changes_.resize(kMaxPoints / 2);
  changes_.emplace_back();
  step_ *= 2;
}

void HeapCurve::add(const Life& life) {
  const auto after = [&](uint64_t clock) -> Point& {
    return changes_[std::min(clock / step_, changes_.size() - 1)];
  };
  Point& first = after(life.born.clock - 1);
  first.live += life.size;
  first.held += life.size;
  after(life.last.clock).live -= life.size;
  after(life.freed).held -= life.size;
}

std::vector<HeapCurve::Point> HeapCurve::points() const {
  std::vector<Point> points(changes_.begin(), changes_.end() - 1);
  for (size_t i = 1; i < points.size(); ++i) {
    points[i].live += points[i - 1].live;
    points[i].held += points[i - 1].held;
  }
  return points;
}

void NurseryModel::add(const Life& life) {
  bytes_ += life.size;
  for (unsigned i = 0; i < kSizes; ++i) {
    Sums& sums = sums_[i];
    const uint64_t own = filling(life.born.bytes, kSmallestShift + i);
    if (filling(life.last.bytes, kSmallestShift + i) > own) sums.survived += life.size;
    if (own > sums.last_filling) sums = {sums.survived, own, 0};
    if (own == sums.last_filling) sums.last_bytes += life.size;
  }
}

std::vector<NurseryModel::Row> NurseryModel::rows(uint64_t allocated) const {
  std::vector<Row> rows;
  for (unsigned i = 0; i < kSizes; ++i) {
    const uint64_t collections = filling(allocated, kSmallestShift + i);
    const uint64_t collected = bytes_ - (sums_[i].last_filling == collections ? sums_[i].last_bytes : 0);
    if (collected > 0)
      rows.push_back({uint64_t{1} << (kSmallestShift + i), collections, collected, sums_[i].survived});
  }
  return rows;
}

}  // namespace jitscope::analysis
