#include "analysis/objects/native_growth.h"

#include <algorithm>
#include <cmath>

namespace jitscope::analysis::native_check {
namespace {

using Blocks = std::span<const Allocation* const>;

constexpr double kLeastDeviations = 3;     // Of the sampling error.
constexpr double kLeastShareOfStep = 0.1;  // Of the growth; an even leak has more than a quarter in each.
constexpr size_t kFewBlocks = 4;

struct Floor {
  double bytes = 0;
  Nanos time = 0;

  auto operator<=>(const Floor&) const = default;  // NOLINT(modernize-use-nullptr)
};

using Floors = std::array<Floor, kParts>;

bool is_live(const Allocation& block, Nanos time) { return block.time <= time && time < block.died; }

Floors floors_of(Blocks blocks, const Parts& parts) {
  std::vector<std::pair<Nanos, double>> changes;
  for (const Allocation* block : blocks) {
    changes.emplace_back(block->time, block->bytes());
    if (!block->is_alive()) changes.emplace_back(block->died, -block->bytes());
  }
  // At one time, births come first.
  std::sort(changes.begin(), changes.end(), [](const auto& a, const auto& b) {
    return a.first < b.first || (a.first == b.first && a.second > b.second);
  });
  Floors floors;
  double live = 0;
  auto next = changes.begin();
  for (size_t part = 0; part < kParts; ++part) {
    for (; next != changes.end() && next->first <= parts[part]; ++next) live += next->second;
    floors[part] = {live, parts[part]};
    for (; next != changes.end() && next->first < parts[part + 1]; ++next) {
      live += next->second;
      floors[part] = std::min(floors[part], {live, next->first});
    }
  }
  return floors;
}

// The difference between two floors. Blocks that are alive at both add no sampling error to it.
struct Rise {
  double bytes = 0;
  size_t new_samples = 0;
  double variance_of_new = 0;
  double variance_of_freed = 0;

  Rise(Blocks blocks, const Floor& from, const Floor& to) : bytes(to.bytes - from.bytes) {
    for (const Allocation* block : blocks) {
      const bool is_new = is_live(*block, to.time);
      if (is_new == is_live(*block, from.time)) continue;
      (is_new ? variance_of_new : variance_of_freed) +=
          block->bytes() * block->bytes() * (1 - block->probability);
      if (is_new) ++new_samples;
    }
  }

  bool is_real(const Scale& scale) const {
    return bytes >= scale.least_growth &&
           bytes > kLeastDeviations * std::sqrt(variance_of_new + variance_of_freed);
  }
};

// The furthest that the floor fell after the first quarter, as it does when a collector frees in batches.
double largest_fall(const Floors& floors) {
  double highest = 0;
  double fall = 0;
  for (const Floor& floor : std::span(floors).subspan(kParts / 4)) {
    highest = std::max(highest, floor.bytes);
    fall = std::max(fall, highest - floor.bytes);
  }
  return fall;
}

// A buffer that doubles can rest for half of the run. If its content grows evenly, it doubles between any
// time and twice that time.
bool keeps_doubling(const Floors& floors) {
  constexpr double kLeastFactor = 1.4;
  const double early = floors[kParts / 4 - 1].bytes;
  const double middle = floors[kParts / 2 - 1].bytes;
  return middle > kLeastFactor * early && early > middle / 16 &&
         floors.back().bytes > kLeastFactor * middle && largest_fall(floors) < early / 2;
}

}  // namespace

double Scale::least_visible_leak() const {
  constexpr double kTellingSamples = 48;
  return std::max(kTellingSamples * interval, 2 * least_growth);
}

Growth judge_growth(Blocks blocks, const Parts& parts, const Scale& scale) {
  const Floors floors = floors_of(blocks, parts);
  const auto of_quarter = [&](size_t quarter) {
    return std::ranges::min(std::span(floors).subspan(quarter * kParts / 4, kParts / 4));
  };
  const std::array levels = {of_quarter(1), of_quarter(2), of_quarter(3), floors.back()};
  const Floor& last = levels.back();
  const Rise rise(blocks, levels[0], last);

  Growth growth{.bytes = rise.bytes};
  growth.bytes_per_second =
      rise.bytes * 1e9 / static_cast<double>(std::max<Nanos>(parts[kParts - 1] - parts[kParts / 4], 1));
  for (const Allocation* block : blocks) {
    if (!is_live(*block, last.time)) continue;
    growth.live_bytes += block->bytes();
    growth.live_count += block->count();
    ++growth.live_samples;
  }

  // A site that frees in batches climbs too, but only back to where it has been.
  const double above_earlier = last.bytes - std::ranges::max(std::span(floors).first(kParts / 2)).bytes;
  const double fall = largest_fall(floors);
  bool is_steady = rise.new_samples >= kFewBlocks && above_earlier >= rise.bytes / 3 && rise.bytes > 2 * fall;
  for (size_t i = 1; i < levels.size(); ++i)
    is_steady = is_steady && levels[i].bytes - levels[i - 1].bytes >= kLeastShareOfStep * rise.bytes;
  growth.is_leak =
      rise.is_real(scale) && (is_steady || (growth.live_samples <= kFewBlocks && keeps_doubling(floors)));

  if (const Rise late(blocks, levels[1], last);
      late.is_real(scale) && above_earlier > std::max(late.bytes / 2, 2 * fall))
    growth.late_bytes = late.bytes;
  // The shortest step must stand clear of the noise of blocks that replace each other, and of the falls.
  constexpr double kCoverOfNoise = 12;
  constexpr double kCoverOfFall = 8;
  growth.cover = std::max(kCoverOfNoise * std::sqrt(2 * rise.variance_of_freed), kCoverOfFall * fall);
  return growth;
}

}  // namespace jitscope::analysis::native_check
