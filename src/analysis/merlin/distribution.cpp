#include "analysis/merlin/distribution.h"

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
  Counts& counts = counts_[is_rounded_ ? rounded(length) : length];
  ++(is_open ? counts.open : counts.closed);
  if (is_rounded_ || counts_.size() <= kMaxExactLengths) return;
  is_rounded_ = true;
  for (const auto& [exact, part] : std::exchange(counts_, {})) {
    Counts& sum = counts_[rounded(exact)];
    sum.closed += part.closed;
    sum.open += part.open;
  }
}

Percentiles Distribution::percentiles() const {
  std::vector<WeightedLength> lengths;
  for (const auto& [length, counts] : counts_) {
    if (counts.closed > 0) lengths.push_back({length, false, static_cast<double>(counts.closed)});
    if (counts.open > 0) lengths.push_back({length, true, static_cast<double>(counts.open)});
  }
  return percentiles_of(lengths);
}

}  // namespace jitscope::analysis
