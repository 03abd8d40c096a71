#include "capture/transport/ring.h"

#include <algorithm>
#include <cstring>

#include "arch/instructions.h"

// GCC warns that ThreadSanitizer ignores fences. The one in reserve() matters only after a writer has died.
#if defined(__SANITIZE_THREAD__) && !defined(__clang__)
#pragma GCC diagnostic ignored "-Wtsan"
#endif

namespace jitscope::capture {
namespace {

constexpr uint64_t kHeaderSize = 8;
constexpr uint64_t kReserved = 1;
constexpr uint64_t kFinished = 2;
constexpr unsigned kSizeShift = 8;

// Set in `reserved` during a rewind, when `consumed` may still be in the previous lap.
constexpr uint64_t kRewinding = 1;

constexpr uint64_t footprint(uint64_t size) { return kHeaderSize + ((size + 7) & ~uint64_t{7}); }

}  // namespace

size_t Ring::before_wrap(uint64_t position, size_t size) const {
  return std::min(size, capacity() - (position & (capacity() - 1)));
}

std::atomic_ref<uint64_t> Ring::header_at(uint64_t position) const {
  return std::atomic_ref(*reinterpret_cast<uint64_t*>(at(position)));
}

void Ring::Slot::append(const char* bytes, size_t size) {
  if (size == 0) return;
  const size_t first = ring_->before_wrap(position_, size);
  std::memcpy(ring_->at(position_), bytes, first);
  std::memcpy(ring_->at(0), bytes + first, size - first);
  position_ += size;
}

void Ring::Slot::commit() {
  const uint64_t size = position_ - start_ - kHeaderSize;
  ring_->header_at(start_).store(size << kSizeShift | kFinished, std::memory_order_release);
}

Ring::Slot Ring::reserve(size_t size, size_t keep_free) {
  if (size > max_message_size()) return {};
  uint64_t cursor = cursors_.reserved.load(std::memory_order_acquire);
  uint64_t start = 0;
  do {
    start = cursor & ~kRewinding;
    const uint64_t limit = cursor != start ? start | (capacity() - 1)
                                           : cursors_.consumed.load(std::memory_order_acquire) + capacity();
    if (start + footprint(size) + keep_free > limit) return {};
  } while (!cursors_.reserved.compare_exchange_weak(cursor, cursor + footprint(size)));

  header_at(start).store(size << kSizeShift | kReserved, std::memory_order_relaxed);
  // The header must become visible before any byte of the message, or a reader would take the bytes of a dead
  // writer for headers. On x86 this fence only restrains the compiler.
  std::atomic_thread_fence(std::memory_order_release);
  // The reader had these lines last. Asking early spares a busy writer the wait at its next atomic operation.
  for (const uint64_t ahead : {256, 320, 384}) prefetch_for_write(at(start + ahead));
  Slot slot;
  slot.ring_ = this;
  slot.start_ = start;
  slot.position_ = start + kHeaderSize;
  return slot;
}

void Ring::release(size_t size) {
  const size_t first = before_wrap(read_position_, size);
  std::memset(at(read_position_), 0, first);
  std::memset(at(0), 0, size - first);
  read_position_ += size;
  cursors_.consumed.store(read_position_, std::memory_order_release);
}

bool Ring::rewind() {
  const uint64_t next_lap = (read_position_ + capacity() - 1) & ~uint64_t{capacity() - 1};
  if (uint64_t empty = read_position_;
      !cursors_.reserved.compare_exchange_strong(empty, next_lap | kRewinding))
    return false;
  read_position_ = next_lap;
  cursors_.consumed.store(next_lap, std::memory_order_release);
  cursors_.reserved.fetch_and(~kRewinding);
  return true;
}

bool Ring::drain(Writers writers, const std::function<void(std::string_view)>& receive) {
  const uint64_t end = cursors_.reserved.load(std::memory_order_acquire);
  if (end - read_position_ > capacity() || end % kHeaderSize != 0) return false;
  while (read_position_ != end) {
    const uint64_t header = header_at(read_position_).load(std::memory_order_acquire);
    const uint64_t size = header >> kSizeShift;
    const uint64_t state = header - (size << kSizeShift);
    if (header != 0 && state != kReserved && state != kFinished) return false;
    if (footprint(size) > end - read_position_) return false;
    if (state != kFinished) {
      if (writers == Writers::alive) break;
      release(footprint(size));
      continue;
    }
    const size_t first = before_wrap(read_position_ + kHeaderSize, size);
    message_.assign(at(read_position_ + kHeaderSize), first).append(at(0), size - first);
    release(footprint(size));
    receive(message_);
  }
  return true;
}

}  // namespace jitscope::capture
