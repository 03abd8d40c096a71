#include "mono/root_sources.h"

namespace jitscope::mono {

void RootSources::add(uint64_t start, const Range& range) {
  if (start < low_sources_.size()) {
    low_sources_[start] = range.source;
    return;
  }
  const std::lock_guard lock(mutex_);
  ranges_[start] = range;
}

void RootSources::remove(uint64_t start) {
  const std::lock_guard lock(mutex_);
  ranges_.erase(start);
}

RootSources::Ranges RootSources::copy() {
  const std::lock_guard lock(mutex_);
  Ranges ranges = ranges_;
  for (uint64_t start = 1; start < low_sources_.size(); ++start)
    ranges[start] = {1, low_sources_[start], nullptr};
  return ranges;
}

}  // namespace jitscope::mono
