#include "analysis/heap/kept_paths.h"

namespace jitscope::analysis {
namespace {

constexpr uint32_t kStepsAtEachEnd = 15;

}  // namespace

KeptPaths::KeptPaths(size_t size, std::function<uint32_t(uint32_t)> parent_of)
    : parent_of_(std::move(parent_of)), places_(size) {
  places_[0].index = 0;
}

void KeptPaths::locate(uint32_t item) {
  std::vector<uint32_t> unknown;
  for (; item != 0 && places_[item].depth == 0; item = parent_of_(item)) unknown.push_back(item);
  for (; !unknown.empty(); unknown.pop_back()) {
    const Place above = places_[item];
    item = unknown.back();
    places_[item].depth = above.depth + 1;
    places_[item].anchor = above.depth < kStepsAtEachEnd ? item : above.anchor;
  }
}

void KeptPaths::keep_up_from(uint32_t item, uint32_t steps) {
  for (; item != 0 && steps > 0; item = parent_of_(item), --steps) {
    if (places_[item].index != kNotKept) continue;
    places_[item].index = items_.size();
    items_.push_back(item);
  }
}

void KeptPaths::keep(uint32_t item) {
  locate(item);
  keep_up_from(places_[item].anchor, kStepsAtEachEnd);
  keep_up_from(item, kStepsAtEachEnd);
}

uint32_t KeptPaths::index_above(uint32_t item) const {
  if (item == 0) return 0;
  const uint32_t parent = index_of(parent_of_(item));
  return parent != kNotKept ? parent : index_of(places_[item].anchor);
}

}  // namespace jitscope::analysis
