#include "common/trace/roots.h"

#include <algorithm>
#include <utility>

#include "common/trace/changes.h"

namespace jitscope::runtimes {

void RootCounts::set(ObjectId& held, ObjectId target) {
  const ObjectId old = std::exchange(held, target);
  if (old == target) return;
  if (target != 0) {
    if (target >= counts_.size()) counts_.resize(2 * heap_.id_limit());
    Count& count = counts_[target];
    ++count.roots;
    if (count.is_reported == 0) events_.root(0, target);
    count.is_reported = 1;
  }
  if (old != 0 && --counts_[old].roots == 0) dropped_.push_back(old);
}

void RootCounts::settle() {
  for (const ObjectId id : dropped_) {
    if (counts_[id].roots > 0 || counts_[id].is_reported == 0) continue;
    counts_[id].is_reported = 0;
    events_.root(id, 0);
  }
  dropped_.clear();
}

void RootStack::update(std::span<const uint64_t> words, RootCounts& counts, bool is_precise) {
  const ShadowHeap& heap = counts.heap();
  if (words.size() > words_.size()) {
    const size_t more = std::max(2 * words.size(), kMinPageSize / sizeof(ObjectId)) - words_.size();
    words_.insert(words_.begin(), more, 0);
    targets_.insert(targets_.begin(), more, 0);
  }
  const size_t first = words_.size() - words.size();
  for (size_t i = words_.size() - std::exchange(size_, words.size()); i < first; ++i) {
    words_[i] = 0;
    if (targets_[i] != 0) counts.set(targets_[i], 0);
  }
  // A word can have an object's address before that is born, and so never change.
  const auto see = [&](size_t i, uint64_t value) {
    const ObjectId target = heap.target(value);
    words_[first + i] = target == 0 && !is_precise && heap.is_in_known_page(value) ? kUnseen : value;
    if (target != targets_[first + i]) counts.set(targets_[first + i], target);
  };
  if (!is_precise && std::exchange(page_epoch_, heap.page_epoch()) != heap.page_epoch()) {
    for (size_t i = 0; i < words.size(); ++i) see(i, words[i]);
  } else if (!words.empty()) {
    // Most words are no references, and were none. A branch on each would be mispredicted.
    for_each_changed_run(words.data(), &words_[first], words.size(), [&](size_t start, uint64_t bits) {
      uint64_t candidates = 0;
      for (; bits != 0; bits &= bits - 1) {
        const int bit = std::countr_zero(bits);
        const uint64_t value = words_[first + start + bit] = words[start + bit];
        candidates |= (uint64_t{heap.is_in_bounds(value)} | uint64_t{targets_[first + start + bit] != 0})
                      << bit;
      }
      for (; candidates != 0; candidates &= candidates - 1) {
        const size_t i = start + std::countr_zero(candidates);
        see(i, words[i]);
      }
    });
  }
}

void RootStack::follow_collection(RootCounts& counts) {
  for (size_t i = words_.size() - size_; i < words_.size(); ++i) {
    words_[i] = kUnseen;
    if (counts.heap()[targets_[i]].address == 0) counts.set(targets_[i], 0);
  }
}

void RootRanges::add(const uint64_t* start, size_t count, bool is_table, RootCounts& counts) {
  constexpr size_t kMaxCells = 4;
  const size_t page_words = page_size() / 8;
  remove(start, counts);
  sizes_[start] = count;
  for (const uint64_t* end = start + count; start < end;) {
    const size_t size =
        std::min<size_t>(end - start, page_words - reinterpret_cast<uint64_t>(start) / 8 % page_words);
    if (size > kMaxCells) {
      ranges_.insert(is_table ? ranges_.end() : ranges_.begin(),
                     {start, std::vector<uint64_t>(size), std::vector<ObjectId>(size), is_table});
    } else {
      for (size_t i = 0; i < size; ++i) cells_.push_back({start + i, 0, 0});
    }
    start += size;
  }
}

void RootRanges::remove(const uint64_t* start, RootCounts& counts) {
  const auto removed = sizes_.extract(start);
  if (removed.empty()) return;
  std::erase_if(cells_, [&](Cell& cell) {
    if (cell.place < start || cell.place >= start + removed.mapped()) return false;
    counts.set(cell.target, 0);
    return true;
  });
  std::erase_if(ranges_, [&](Range& range) {
    if (range.start < start || range.start >= start + removed.mapped()) return false;
    if (range.is_page()) counts.heap().guard().open(range.address());
    for (ObjectId& target : range.targets) counts.set(target, 0);
    return true;
  });
}

void RootRanges::update(RootCounts& counts, bool is_thorough) {
  for (Cell& cell : cells_) {
    const uint64_t value = __atomic_load_n(cell.place, __ATOMIC_RELAXED);
    if (value == cell.word) [[likely]]
      continue;
    cell.word = value;
    counts.set(cell.target, counts.heap().target(value));
  }
  constexpr uint32_t kTableInterval = 32;
  constexpr uint32_t kPatience = 8;
  const bool has_tables = ++updates_ % kTableInterval == 0 || is_thorough;
  WriteGuard& guard = counts.heap().guard();
  for (Range& range : ranges_) {
    if (range.is_table && !has_tables) break;
    if (range.is_page() && guard.is_protected(range.address())) continue;
    if (range.compare(counts)) range.quiet = 0;
    if (range.is_page() && ++range.quiet % kPatience == 0 && guard.protect(range.address(), 1))
      range.compare(counts);
  }
}

bool RootRanges::Range::compare(RootCounts& counts) {
  return for_each_change(start, words.data(), words.size(), [&](size_t i, uint64_t value) {
    words[i] = value;
    counts.set(targets[i], counts.heap().target(value));
  });
}

void RootRanges::open_all(WriteGuard& guard) {
  for (const Range& range : ranges_) {
    if (range.is_page()) guard.open_run(range.address());
  }
}

void RootRanges::follow_collection(RootCounts& counts) {
  for (Cell& cell : cells_) cell.word = kUnseen;
  for (Range& range : ranges_) std::fill(range.words.begin(), range.words.end(), kUnseen);
  update(counts, true);
}

}  // namespace jitscope::runtimes
