#pragma once

// The counts, times and timeline of traced calls. They are in memory that the program shares with the drain,
// so they are exact even if the program crashes or calls _exit.
//
// Each thread owns the blocks that it writes to, and needs no lock. The drain only reads a block until its
// thread has finished with it, and then frees it.

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "arch/instructions.h"
#include "arch/machine.h"
#include "base/signal_safe.h"

namespace jitscope::capture {

using Ticks = uint64_t;  // Of the cycle counter, or nanoseconds without one.

// Accumulates time. One word holds both the sum and whether it is running, so the drain can read the time of
// an open call at any moment.
class SIGNAL_SAFE Stopwatch {
 public:
  void start(Ticks now) { add_single_writer(word_, 1 - 2 * now); }
  void stop(Ticks now) { add_single_writer(word_, 2 * now - 1); }

  Ticks read(Ticks now) const {
    const uint64_t word = word_.load(std::memory_order_relaxed);
    return std::max<int64_t>(static_cast<int64_t>((word & 1) != 0 ? word + 2 * now : word) >> 1, 0);
  }

 private:
  std::atomic<uint64_t> word_ = 0;
};

// The clock that times calls. It is stopped while the recording is paused, and it starts out stopped.
class SIGNAL_SAFE PausableClock {
 public:
  struct Reading {
    Ticks time;
    bool running;
  };

  Reading read(Ticks raw) const {
    const Ticks limit = limit_.load(std::memory_order_acquire);
    return {std::min(raw - offset_.load(std::memory_order_relaxed), limit), limit == kRunning};
  }

  void pause(Ticks raw) { limit_ = read(raw).time; }

  void resume(Ticks raw) {
    if (limit_ == kRunning) return;
    offset_ = raw - limit_;
    limit_ = kRunning;
  }

 private:
  static constexpr Ticks kRunning = UINT64_MAX;

  std::atomic<Ticks> offset_ = 0;
  std::atomic<Ticks> limit_ = 0;
};

// How long the calls of one function took: a histogram with four buckets for each doubling.
struct alignas(64) SIGNAL_SAFE Durations {
  static constexpr size_t kBuckets = 126;

  static size_t bucket_of(Ticks duration) {
    const int power = 63 - __builtin_clzll(duration + 16);
    return std::min<size_t>(4 * (power - 5) + ((duration + 16) >> (power - 2)), kBuckets - 1);
  }
  static Ticks start_of(size_t bucket) { return ((4 + bucket % 4) << (bucket / 4 + 2)) - 16; }

  void add(Ticks duration) {
    if (duration > longest.load(std::memory_order_relaxed))
      longest.store(duration, std::memory_order_relaxed);
    std::atomic<uint32_t>& count = counts[bucket_of(duration)];
    count.store(count.load(std::memory_order_relaxed) + 1, std::memory_order_release);
  }

  // After this, `longest` covers each call that it counts.
  uint32_t count_in(size_t bucket) const { return counts[bucket].load(std::memory_order_acquire); }

  std::atomic<Ticks> longest = 0;
  std::array<std::atomic<uint32_t>, kBuckets> counts{};  // They wrap.
};

// The calls from one function to another or, with kAnyCaller, a function's own total. Each thread also has
// one row with kThread.
struct alignas(64) CallRow {
  static constexpr uint32_t kAnyCaller = UINT32_MAX;
  static constexpr uint32_t kThread = UINT32_MAX - 1;

  SIGNAL_SAFE Durations& durations() {
    return *reinterpret_cast<Durations*>(this + extra.load(std::memory_order_relaxed));
  }

  uint32_t caller = 0;
  uint32_t callee = 0;
  std::atomic<uint64_t> calls = 0;
  Stopwatch self;
  Stopwatch total;

  // For the owning thread alone.
  uint64_t open = 0;            // `total` runs while this is not 0, so recursion counts once.
  CallRow* function = nullptr;  // The callee's row with kAnyCaller.
  CallRow* next = nullptr;      // In the thread's hash table.

  // With kAnyCaller, how many rows further on its Durations are, if it has any. With kThread, how far the
  // thread's stopwatches are behind the clock, since they leave out the cost of tracing.
  std::atomic<uint64_t> extra = 0;
};

constexpr size_t kRowsOfDurations = sizeof(Durations) / sizeof(CallRow);

// Rows fill it from its start, and Durations from its end.
using CallBlock = std::array<CallRow, 64>;

// As format::CallEvent, but with the raw clock.
struct TimelineEvent {
  Ticks ticks;
  uint32_t depth;
  uint32_t function;
};

using EventBlock = std::array<TimelineEvent, sizeof(CallBlock) / sizeof(TimelineEvent)>;

// The number of calls of each function in a range of ids.
using CounterBlock = std::array<std::atomic<uint64_t>, sizeof(CallBlock) / sizeof(uint64_t)>;

// The header of the table. Its blocks follow it in memory: four fifths hold rows, and the rest hold timeline
// events. Under --counts-only, all hold counters.
struct alignas(kMinPageSize) CallTable {
  static constexpr size_t kMaxBlocks = 20480;

  // Other owners are thread ids.
  static constexpr uint32_t kFree = 0;
  static constexpr uint32_t kEnded = 1U << 31;  // Added to the id.

  struct BlockState {
    std::atomic<uint32_t> owner;
    std::atomic<uint32_t> used;
    // Orders the blocks of events, or numbers the range of a block of counters from 1. It is 0 until it is
    // known.
    std::atomic<uint64_t> sequence;

    bool try_take(uint32_t tid) {
      uint32_t free = kFree;
      return owner.load(std::memory_order_relaxed) == free && owner.compare_exchange_strong(free, tid);
    }
    bool is_done(size_t capacity) const { return (owner & kEnded) != 0 || used >= capacity; }
    void free() {
      used = 0;
      sequence = 0;
      owner = kFree;
    }
  };

  static constexpr size_t size_for(size_t blocks) { return sizeof(CallTable) + blocks * sizeof(CallBlock); }
  static constexpr size_t blocks_in(size_t size) {
    return std::min((size - sizeof(CallTable)) / sizeof(CallBlock), kMaxBlocks);
  }
  static constexpr size_t row_blocks_of(size_t blocks) { return blocks - blocks / 5; }

  CallBlock& block(size_t index) { return reinterpret_cast<CallBlock*>(this + 1)[index]; }
  EventBlock& events(size_t index) { return reinterpret_cast<EventBlock*>(this + 1)[index]; }
  CounterBlock& counters(size_t index) { return reinterpret_cast<CounterBlock*>(this + 1)[index]; }

  PausableClock clock;
  std::atomic<uint32_t> uses_cycle_counter;
  std::atomic<uint32_t> has_timeline;
  std::atomic<uint32_t> is_counts_only;
  std::atomic<uint32_t> is_drained;  // The drain has seen it, and has started the clock if it is to run.
  std::atomic<uint32_t> event_cost;  // In ticks, of one entry or exit.

  alignas(64) std::atomic<uint64_t> lost;
  std::atomic<uint64_t> unwound;
  std::atomic<uint64_t> unmatched;
  std::atomic<uint64_t> untimed;
  std::atomic<uint64_t> lost_events;
  std::atomic<uint64_t> event_blocks_taken;

  std::array<BlockState, kMaxBlocks> states;
};

}  // namespace jitscope::capture
