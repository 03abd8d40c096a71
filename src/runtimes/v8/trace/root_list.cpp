#include "v8/trace/root_list.h"

#include <algorithm>
#include <utility>

#include "common/trace/changes.h"

namespace jitscope::v8 {

void RootList::see(std::span<const Tagged> roots, runtimes::RootCounts& counts) {
  constexpr size_t kFew = 32;
  const size_t first = std::exchange(seen_, seen_ + roots.size());
  if (seen_ > words_.size()) {
    words_.resize(2 * seen_);
    targets_.resize(2 * seen_);
  }
  const auto change = [&](size_t i, Tagged word) {
    words_[first + i] = word;
    counts.set(targets_[first + i], counts.heap().target(word));
  };
  if (roots.size() > kFew)
    return void(runtimes::for_each_change(roots.data(), &words_[first], roots.size(), change));
  for (size_t i = 0; i < roots.size(); ++i) {
    if (roots[i] != words_[first + i]) change(i, roots[i]);
  }
}

void RootList::finish(runtimes::RootCounts& counts) {
  for (size_t i = seen_; i < size_; ++i) {
    words_[i] = 0;
    counts.set(targets_[i], 0);
  }
  size_ = std::exchange(seen_, 0);
}

void RootList::forget_addresses() { std::fill_n(words_.begin(), size_, runtimes::kUnseen); }

}  // namespace jitscope::v8
