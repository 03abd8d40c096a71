#include "capture/code/frame_rules.h"

#include <algorithm>
#include <cstring>
#include <memory>

namespace jitscope::capture {

const jitscope_frame_rule* FrameRules::Reader::find(uint64_t address) const {
  const LiveMap::Range* range = map_.find(address);
  if (range == nullptr) return nullptr;
  const auto* first = static_cast<const jitscope_frame_rule*>(range->value);
  const auto* next =
      std::upper_bound(first, first + range->kind, address - range->start,
                       [](uint64_t offset, const jitscope_frame_rule& rule) { return offset < rule.offset; });
  return next != first ? next - 1 : nullptr;
}

bool FrameRules::are_valid(const jitscope_frame_rule* rules, size_t count) {
  if (count == 0) return true;
  return rules != nullptr && count <= UINT32_MAX &&
         std::is_sorted(rules, rules + count,
                        [](const auto& a, const auto& b) { return a.offset < b.offset; });
}

void FrameRules::set(uint64_t start, uint64_t size, std::span<const jitscope_frame_rule> rules) {
  // Code that is announced again may be running, and must not be without rules for a moment.
  const auto known = rules.empty() ? std::nullopt : map_.last_overlap(start, 1);
  if (known && known->start == start && known->size == size && known->kind == rules.size() &&
      std::memcmp(known->value, rules.data(), rules.size_bytes()) == 0) {
    return;
  }
  remove(start, size);
  if (rules.empty()) return;
  auto* copy = static_cast<jitscope_frame_rule*>(operator new(rules.size_bytes()));
  std::uninitialized_copy(rules.begin(), rules.end(), copy);
  map_.insert({.start = start, .size = size, .value = copy, .kind = static_cast<uint32_t>(rules.size())});
}

void FrameRules::move(uint64_t from, uint64_t to, uint64_t size) {
  auto range = map_.last_overlap(from, 1);
  const bool is_known = range && range->start == from && range->size == size;
  if (is_known) {
    map_.erase(*range);
    ++removals_;
  }
  remove(from, size);
  remove(to, size);
  if (!is_known) return;
  range->start = to;
  map_.insert(*range);
}

void FrameRules::remove(uint64_t start, uint64_t size) {
  while (const auto range = map_.last_overlap(start, size)) {
    map_.erase(*range);
    map_.retire(range->value);
    ++removals_;
  }
}

}  // namespace jitscope::capture
