#include "capture/emitter.h"

#include <algorithm>

#include "capture/threads.h"

namespace jitscope::capture {
namespace {

constexpr size_t kMaxStaleRanges = 65536;

constinit std::atomic<uint64_t> emitter_count = 0;

}  // namespace

Emitter::Emitter(std::unique_ptr<Channel> channel) : channel_(std::move(channel)), serial_(++emitter_count) {}

bool Emitter::emit_sample(const format::RawSample& sample) {
  const size_t capacity = channel_->ring().capacity();
  return put(sample, Patience::none, has_stale_ ? capacity : capacity / 4);
}

void Emitter::drop_sample() { put(format::RawSample{}, Patience::none, channel_->ring().capacity()); }

bool Emitter::emit_allocation(const format::RawAllocation& allocation) {
  if (!has_stale_) return put(allocation, patience_, bulk_margin());
  drop_allocation();
  return false;
}

void Emitter::drop_allocation() { put(format::RawAllocation{}, Patience::none, channel_->ring().capacity()); }

Ring::Slot Emitter::reserve(size_t size, Patience patience, size_t keep_free) {
  Ring& ring = channel_->ring();
  for (Nanos deadline = 0;; nap(kMillisecond / 4)) {
    const Ring::Slot slot = ring.reserve(size, keep_free);
    if (slot || patience == Patience::none || size > ring.max_message_size() || !is_open()) return slot;
    // A stream's callback would be waiting for itself.
    if (patience == Patience::endless && !is_helper_thread()) continue;
    if (stalled_at_ == ring.consumed()) return slot;
    if (deadline == 0) deadline = now() + (patience == Patience::lasting ? kLastingWait : kBriefWait);
    if (now() > deadline) {
      stalled_at_ = ring.consumed();
      return slot;
    }
  }
}

void Emitter::mark_stale(const format::CodeRemoved& range) {
  const std::lock_guard lock(stale_mutex_);
  has_stale_ = true;
  if (stale_.size() < kMaxStaleRanges) return stale_.push_back(range);
  // Memory is bounded: the last range grows to cover the rest.
  format::CodeRemoved& last = stale_.back();
  const Address end = std::max(last.start + last.size, range.start + range.size);
  last.start = std::min(last.start, range.start);
  last.size = end - last.start;
}

void Emitter::repair() {
  if (!has_stale_ || stalled_at_ == channel_->ring().consumed()) return;
  const std::lock_guard lock(stale_mutex_);
  for (; !stale_.empty(); stale_.pop_back()) {
    stale_.back().time = now();
    if (!emit_now(stale_.back())) return;
  }
  has_stale_ = false;
}

}  // namespace jitscope::capture
