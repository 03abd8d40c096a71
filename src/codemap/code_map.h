#pragma once

#include <cstdint>
#include <iterator>
#include <map>
#include <utility>
#include <vector>

namespace jitscope {

// Maps addresses to the code that is there now. A reader replays code events and samples in their original
// order, so each sample resolves to the code that was at its address when it was taken.
//
// Ranges never overlap. New or moved code evicts every range that it touches, because engines rarely report
// removals. Empty and wrapping ranges are ignored. Not thread-safe.
template <class Value>
class CodeMap {
 public:
  struct Range {
    uint64_t start = 0;
    uint64_t size = 0;
    Value value;
    bool left_behind = false;  // The old place of moved code.
  };

  struct Move {
    bool known = false;
    size_t evicted = 0;
  };

  // Returns how many ranges were evicted.
  size_t add(uint64_t start, uint64_t size, Value value) {
    if (!is_valid(start, size)) return 0;
    const size_t evicted = remove(start, size);
    ranges_.emplace(start, Range{start, size, std::move(value)});
    return evicted;
  }

  // Removes every range that overlaps, and returns how many of them were not merely left behind.
  size_t remove(uint64_t start, uint64_t size) {
    if (!is_valid(start, size)) return 0;
    auto range = first_overlap(start);
    size_t removed = 0;
    for (; range != ranges_.end() && range->first < start + size; range = ranges_.erase(range)) {
      if (!range->second.left_behind) ++removed;
    }
    return removed;
  }

  // Moves the range that has exactly this start and size. If there is none, the moved code is unknown, so
  // both places are cleared. With `leave_behind`, the old place keeps its value until forget_left_behind().
  Move move(uint64_t from, uint64_t to, uint64_t size, bool leave_behind = false) {
    if (!is_valid(from, size) || !is_valid(to, size)) return {};
    const auto source = ranges_.find(from);
    if (source == ranges_.end() || source->second.size != size || source->second.left_behind) {
      const size_t stale = remove(from, size);
      return {false, stale + remove(to, size)};
    }
    Value value = source->second.value;
    if (leave_behind) {
      source->second.left_behind = true;
      left_behind_.push_back(from);
    } else {
      ranges_.erase(source);
    }
    return {true, add(to, size, std::move(value))};
  }

  bool has_left_behind() const { return !left_behind_.empty(); }

  void forget_left_behind() {
    for (const uint64_t start : std::exchange(left_behind_, {})) {
      const auto range = ranges_.find(start);
      if (range != ranges_.end() && range->second.left_behind) ranges_.erase(range);
    }
  }

  // The pointer is valid until the next change.
  const Range* find(uint64_t address) const {
    const auto next = ranges_.upper_bound(address);
    if (next == ranges_.begin()) return nullptr;
    const Range& range = std::prev(next)->second;
    return contains(range, address) ? &range : nullptr;
  }

  template <class Visit>
  void for_each_overlap(uint64_t start, uint64_t size, Visit visit) const {
    auto range = first_overlap(start);
    for (; range != ranges_.end() && range->first < start + size; ++range) visit(range->second);
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (const auto& [start, range] : ranges_) visit(range);
  }

  template <class Predicate>
  void remove_if(Predicate doomed) {
    std::erase_if(ranges_, [&](const auto& entry) { return doomed(entry.second.value); });
  }

 private:
  static bool is_valid(uint64_t start, uint64_t size) { return start + size > start; }
  static bool contains(const Range& range, uint64_t address) { return address - range.start < range.size; }

  // The range that holds `address`, or else the next.
  std::map<uint64_t, Range>::const_iterator first_overlap(uint64_t address) const {
    const auto range = ranges_.lower_bound(address);
    return range != ranges_.begin() && contains(std::prev(range)->second, address) ? std::prev(range) : range;
  }

  std::map<uint64_t, Range> ranges_;
  std::vector<uint64_t> left_behind_;
};

}  // namespace jitscope
