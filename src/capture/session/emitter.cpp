#include "capture/session/emitter.h"

#include <algorithm>

#include "capture/session/threads.h"

namespace jitscope::capture {
namespace {

constexpr size_t kMaxStaleRanges = 65536;

constinit std::atomic<uint64_t> emitter_count = 0;

// Joins the ranges that are closest to each other, so that as little valid code as possible is given up.
void halve(std::vector<format::CodeRemoved>& ranges) {
  std::sort(ranges.begin(), ranges.end(), [](const auto& a, const auto& b) { return a.start < b.start; });
  for (uint64_t gap = 0; ranges.size() > kMaxStaleRanges / 2; gap = 2 * gap + 1) {
    auto last = ranges.begin();
    for (auto next = last + 1; next != ranges.end(); ++next) {
      const uint64_t distance = next->start - last->start;
      if (distance > last->size && distance - last->size > gap) {
        *++last = *next;
      } else {
        last->size = std::max(last->size, distance + next->size);
      }
    }
    ranges.erase(last + 1, ranges.end());
  }
}

}  // namespace

Emitter::Emitter(std::unique_ptr<Channel> channel) : channel_(std::move(channel)), serial_(++emitter_count) {}

bool Emitter::emit_sample(const format::RawSample& sample) {
  const size_t capacity = channel_->ring().capacity();
  return put(sample, WaitPolicy::none, has_stale_ ? capacity : capacity / 4);
}

void Emitter::drop_sample() { put(format::RawSample{}, WaitPolicy::none, channel_->ring().capacity()); }

bool Emitter::emit_allocation(const format::RawAllocation& allocation) {
  if (!has_stale_) return put(allocation, wait_policy_, bulk_margin());
  drop_allocation();
  return false;
}

void Emitter::drop_allocation() {
  put(format::RawAllocation{}, WaitPolicy::none, channel_->ring().capacity());
}

Ring::Slot Emitter::reserve(size_t size, WaitPolicy wait_policy, size_t keep_free) {
  Ring& ring = channel_->ring();
  for (Nanos deadline = 0;; nap(kMillisecond / 4)) {
    const Ring::Slot slot = ring.reserve(size, keep_free);
    const uint64_t drain_at = state().drain_at.load(std::memory_order_relaxed);
    if (drain_at != 0 && (!slot || slot.start() + size >= drain_at)) state().call_recorder();
    if (slot || wait_policy == WaitPolicy::none || size > ring.max_message_size() || !is_open()) return slot;
    // A stream's callback would be waiting for itself.
    if (wait_policy == WaitPolicy::endless && !is_helper_thread()) continue;
    if (stalled_at_ == ring.consumed()) return slot;
    if (deadline == 0) deadline = now() + (wait_policy == WaitPolicy::lasting ? kLastingWait : kBriefWait);
    if (now() > deadline) {
      stalled_at_ = ring.consumed();
      return slot;
    }
  }
}

void Emitter::mark_stale(const format::CodeRemoved& range) {
  const std::lock_guard lock(stale_mutex_);
  if (!has_stale_.exchange(true)) state().control_bell.ring();
  if (stale_.size() == kMaxStaleRanges) halve(stale_);
  stale_.push_back(range);
}

bool Emitter::declare_stale(WaitPolicy wait_policy) {
  for (; !stale_.empty(); stale_.pop_back()) {
    stale_.back().time = now();
    if (!put(stale_.back(), wait_policy)) return false;
  }
  has_stale_ = false;
  return true;
}

void Emitter::repair() {
  if (!has_stale_ || stalled_at_ == channel_->ring().consumed()) return;
  // Whoever holds the lock may be waiting for the caller to drain the ring.
  if (const std::unique_lock lock(stale_mutex_, std::try_to_lock); lock) declare_stale(WaitPolicy::none);
}

bool Emitter::repair_waiting() {
  if (!has_stale_) return true;
  const std::lock_guard lock(stale_mutex_);
  return declare_stale(wait_policy_);
}

}  // namespace jitscope::capture
