// Each event takes the next position of one counter, and waits in a buffer that its thread has to itself for
// the call. Whoever finds a buffer full merges them all, so the file is in order, and its reader need not
// hold back what other threads did while one was idle.

#include "capture/allocations/heap_trace.h"

#include <sched.h>

#include <mutex>
#include <new>

#include "base/immortal.h"
#include "capture/allocations/rate.h"
#include "capture/session/active_emitter.h"

namespace jitscope::capture {
namespace {

using format::TraceEvent;

constexpr uint32_t kMaxBuffers = 256;

struct Buffer {
  static constexpr uint64_t kCapacity = 1024;

  struct Entry {
    uint64_t position;
    TraceEvent event;
  };

  std::atomic<uint64_t> added = 0;
  std::array<Entry, kCapacity> entries;
  std::atomic<uint64_t> taken = 0;

  bool is_full() const {
    return added.load(std::memory_order_relaxed) - taken.load(std::memory_order_acquire) == kCapacity;
  }
};

struct alignas(64) Slot {
  std::atomic<bool> is_busy = false;
  std::atomic<Buffer*> buffer = nullptr;  // Never freed.
};

// Events on their way into one record, which fits any ring.
class Block {
 public:
  void add(const TraceEvent& event) {
    codec_.write(*this, event);
    ++count_;
  }

  bool is_full() const { return size_ + format::TraceCodec::kMaxEventSize > bytes_.size(); }

  bool emit(Emitter& emitter, WaitPolicy wait_policy) {
    const bool ok =
        count_ == 0 || emitter.emit_bulk(format::TraceEvents{position_, {bytes_.data(), size_}}, wait_policy);
    position_ += std::exchange(count_, 0);
    size_ = 0;
    codec_ = {};
    return ok;
  }

  void push_back(char byte) { bytes_[size_++] = byte; }

 private:
  format::TraceCodec codec_;
  std::array<char, 2048> bytes_{};
  size_t size_ = 0;
  uint64_t position_ = 0;
  uint64_t count_ = 0;
};

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): keeps the counter off the lock's cache line
struct State {
  std::array<Slot, kMaxBuffers> slots;
  std::atomic<uint64_t> next_position = 0;

  alignas(64) std::mutex mutex;  // For the rest.
  uint64_t merged = 0;           // The position to record next.
  uint64_t first = 0;            // Earlier ones are left over from another recording.
  uint64_t emitter_serial = 0;
  Block block;

  // Stops at an event that its thread is still writing. Returns false if the trace is over.
  bool merge(WaitPolicy wait_policy) {
    const ActiveEmitter emitter;
    bool is_on = is_tracing_heap && emitter && emitter->serial() == emitter_serial;
    const uint64_t goal = next_position;
    for (uint64_t before = merged - 1; merged < goal && std::exchange(before, merged) != merged;) {
      for (Slot& slot : slots) {
        Buffer* buffer = slot.buffer.load(std::memory_order_acquire);
        if (buffer == nullptr) break;
        const uint64_t added = buffer->added.load(std::memory_order_acquire);
        uint64_t taken = buffer->taken.load(std::memory_order_relaxed);
        for (; taken < added && buffer->entries[taken % Buffer::kCapacity].position == merged; ++taken) {
          if (merged++ < first || !is_on) continue;
          block.add(buffer->entries[taken % Buffer::kCapacity].event);
          if (block.is_full()) is_on = block.emit(*emitter, wait_policy);
        }
        buffer->taken.store(taken, std::memory_order_release);
      }
    }
    if (!is_on) is_tracing_heap = false;
    return is_on;
  }
};

constinit Immortal<State> state;

SIGNAL_SAFE_THREAD_LOCAL uint32_t last_slot = 0;

// Buffers are made in the order of their slots. Null if there is no memory.
Slot* acquire_slot() {
  for (;; last_slot = (last_slot + 1) % kMaxBuffers) {
    Slot& slot = state->slots[last_slot];
    if (slot.buffer.load(std::memory_order_acquire) == nullptr) {
      const std::lock_guard lock(state->mutex);
      if (slot.buffer == nullptr) slot.buffer = new (std::nothrow) Buffer;
      if (slot.buffer == nullptr) return nullptr;
    }
    if (!slot.is_busy.exchange(true, std::memory_order_acquire)) return &slot;
  }
}

}  // namespace

constinit std::atomic<bool> is_tracing_heap = false;

jitscope_status begin_heap_trace(uint64_t error_bound) {
  const std::lock_guard lock(state->mutex);
  {
    const ActiveEmitter emitter;
    if (!emitter) return JITSCOPE_NOT_RECORDING;
    if (std::exchange(state->emitter_serial, emitter->serial()) == emitter->serial()) return JITSCOPE_BUSY;
    if (emitter->wait_policy() == WaitPolicy::brief) emitter->set_wait_policy(WaitPolicy::lasting);
    if (!emitter->emit_bulk(format::TraceBegin{error_bound})) return JITSCOPE_LOST;
  }
  record_every_object();
  state->first = state->next_position;
  state->block = {};
  is_tracing_heap = true;
  return JITSCOPE_OK;
}

jitscope_status add_to_heap_trace(const TraceEvent& event) {
  Slot* slot = acquire_slot();
  if (slot == nullptr) {
    is_tracing_heap = false;
    return JITSCOPE_LOST;
  }
  Buffer& buffer = *slot->buffer.load(std::memory_order_relaxed);
  bool is_on = true;
  for (bool is_first = true; is_on && buffer.is_full(); is_first = false) {
    if (!is_first) sched_yield();
    const std::lock_guard lock(state->mutex);
    is_on = state->merge(WaitPolicy::endless);
  }
  if (is_on) {
    const uint64_t added = buffer.added.load(std::memory_order_relaxed);
    buffer.entries[added % Buffer::kCapacity] = {state->next_position++, event};
    buffer.added.store(added + 1, std::memory_order_release);
  }
  slot->is_busy.store(false, std::memory_order_release);
  return is_on ? JITSCOPE_OK : ActiveEmitter::exists() ? JITSCOPE_LOST : JITSCOPE_NOT_RECORDING;
}

jitscope_status end_heap_trace(WaitPolicy wait_policy) {
  if (!is_tracing_heap) return JITSCOPE_NOT_RECORDING;
  // Whoever has the lock may be waiting for a stream that has stalled.
  std::unique_lock lock(state->mutex, std::defer_lock);
  for (const Nanos deadline = now() + kBriefWait; !lock.try_lock(); nap(kMillisecond / 4)) {
    if (wait_policy != WaitPolicy::endless && now() > deadline) return JITSCOPE_LOST;
  }
  const uint64_t goal = state->next_position;
  for (const Nanos deadline = now() + kBriefWait;
       state->merge(wait_policy) && state->merged < goal && now() < deadline;)
    sched_yield();
  const ActiveEmitter emitter;
  if (!is_tracing_heap.exchange(false) || !emitter) return JITSCOPE_LOST;
  state->block.add({format::TraceKind::end});
  return state->block.emit(*emitter, wait_policy) ? JITSCOPE_OK : JITSCOPE_LOST;
}

void forget_heap_trace_after_fork() {
  is_tracing_heap = false;
  last_slot = 0;
  state.start_afresh();
}

}  // namespace jitscope::capture
