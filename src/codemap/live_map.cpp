#include "codemap/live_map.h"

#include <algorithm>
#include <memory>
#include <new>

namespace jitscope {
namespace {

constexpr size_t kMaxBucketSize = 8;  // But for those of the smallest span.
constexpr size_t kRetiredBatch = 64;

}  // namespace

// Of the child that holds it, or else the nearest.
size_t LiveMap::Span::index_of(uint64_t address) const {
  if (address < start) return 0;
  return std::min<uint64_t>((address - start) >> (bits - kTableBits), (1U << kTableBits) - 1);
}

LiveMap::~LiveMap() {
  discard(root_, kWhole, false);
  for (void* memory : retired_) operator delete(memory);
  for (void* memory : waiting_) operator delete(memory);
}

std::optional<LiveMap::Range> LiveMap::last_overlap(uint64_t start, uint64_t size) const {
  const Range* range = size > 0 ? last_overlap(root_, kWhole, start, start + (size - 1)) : nullptr;
  return range != nullptr ? std::optional(*range) : std::nullopt;
}

const LiveMap::Range* LiveMap::last_overlap(Link link, Span span, uint64_t start, uint64_t last) {
  if (const Table* table = table_of(link)) {
    const size_t first = span.index_of(start);
    for (size_t index = span.index_of(last) + 1; index-- > first;) {
      const Link child = table->slots[index];
      if (const Range* range = child != 0 ? last_overlap(child, span.child(index), start, last) : nullptr)
        return range;
    }
    return nullptr;
  }
  prefetch(link);
  const std::span<const Range> ranges = ranges_of(link);
  const auto range =
      std::find_if(ranges.rbegin(), ranges.rend(), [&](const Range& each) { return each.start <= last; });
  return range != ranges.rend() && range->start + range->size > start ? &*range : nullptr;
}

void LiveMap::change(Table& table, Span span, const Range& range, bool inserts) {
  const size_t last = span.index_of(range.start + (range.size - 1));
  for (size_t index = span.index_of(range.start); index <= last; ++index) {
    std::atomic<Link>& slot = table.slots[index];
    const bool was_used = slot != 0;
    change(slot, span.child(index), range, inserts);
    table.used += (slot != 0 ? 1 : 0) - (was_used ? 1 : 0);
  }
}

void LiveMap::change(std::atomic<Link>& slot, Span span, const Range& range, bool inserts) {
  if (inserts && span.bits > kLeafBits && table_of(slot) == nullptr &&
      ranges_of(slot).size() == kMaxBucketSize) {
    retire(reinterpret_cast<Bucket*>(slot.exchange(burst(ranges_of(slot), span))));
  }
  if (Table* table = table_of(slot)) {
    change(*table, span, range, inserts);
    if (table->used > 0) return;
    slot = 0;
    return retire(table);
  }

  const std::span<const Range> old = ranges_of(slot);
  const auto place =
      std::find_if(old.begin(), old.end(), [&](const Range& each) { return each.start >= range.start; });
  if (!inserts && (place == old.end() || place->start != range.start)) return;
  const size_t count = inserts ? old.size() + 1 : old.size() - 1;
  Bucket* bucket = nullptr;
  if (count > 0) {
    bucket = new (operator new(sizeof(Bucket) + count * sizeof(Range))) Bucket{count};
    Range* out = std::uninitialized_copy(old.begin(), place, bucket->ranges().data());
    if (inserts) std::construct_at(out++, range);
    std::uninitialized_copy(inserts ? place : place + 1, old.end(), out);
  }
  retire(reinterpret_cast<Bucket*>(slot.exchange(reinterpret_cast<Link>(bucket))));
}

LiveMap::Link LiveMap::burst(std::span<const Range> ranges, Span span) {
  auto* table = new (operator new(sizeof(Table))) Table;
  const Link link = reinterpret_cast<Link>(table) + kTableTag;
  try {
    for (const Range& range : ranges) change(*table, span, range, true);
  } catch (const std::bad_alloc&) {
    discard(link, span, false);
    throw;
  }
  return link;
}

void LiveMap::discard(Link link, Span span, bool with_values) noexcept {
  if (Table* table = table_of(link)) {
    for (size_t index = 0; index < table->slots.size(); ++index)
      discard(table->slots[index], span.child(index), with_values);
    return retire(table);
  }
  for (const Range& range : ranges_of(link)) {
    if (with_values && range.start >= span.start) retire(range.value);  // Only its first bucket counts.
  }
  retire(reinterpret_cast<Bucket*>(link));
}

void LiveMap::retire(void* memory) noexcept {
  if (memory == nullptr) return;
  __builtin_prefetch(memory);  // For when it is freed.
  try {
    retired_.push_back(memory);
  } catch (const std::bad_alloc&) {
    return;  // A leak does less harm than freeing it under a reader.
  }
  if (retired_.size() % kRetiredBatch != 0 || !grace_.try_advance()) return;
  for (void* old : waiting_) operator delete(old);
  waiting_.clear();
  waiting_.swap(retired_);
}

}  // namespace jitscope
