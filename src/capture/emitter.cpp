#include "capture/emitter.h"

#include <algorithm>

#include "capture/clock.h"

namespace jitscope::capture {
namespace {

constexpr Nanos kPatience = 250 * kMillisecond;
constexpr size_t kMaxStaleRanges = 65536;

}  // namespace

bool Emitter::emit_sample(const format::RawSample& sample) {
  Ring& ring = channel_->ring();
  return put(sample, [&](size_t size) {
    return has_stale_.load() ? Ring::Slot() : ring.reserve(size, ring.capacity() / 4);
  });
}

void Emitter::drop_sample() {
  put(format::RawSample{}, [](size_t /*size*/) { return Ring::Slot(); });
}

Ring::Slot Emitter::reserve_patiently(size_t size) {
  Ring& ring = channel_->ring();
  for (Nanos deadline = 0;;) {
    const Ring::Slot slot = ring.reserve(size);
    if (slot || size > ring.max_message_size() || !is_open() || stalled_at_ == ring.consumed()) return slot;
    if (deadline == 0) deadline = now() + kPatience;
    if (now() > deadline) {
      stalled_at_ = ring.consumed();
      return slot;
    }
    constexpr timespec kNap = to_timespec(kMillisecond);
    nanosleep(&kNap, nullptr);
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
    if (!emit(stale_.back())) return;
  }
  has_stale_ = false;
}

}  // namespace jitscope::capture
