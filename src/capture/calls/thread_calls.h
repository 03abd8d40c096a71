#pragma once

// One thread's state during call tracing: its shadow stack, and its index of rows in the call table. Only
// that thread and its signal handlers use it.
//
// The shadow stack is used only for accounting. Functions return through thunks, so a wrong shadow stack
// cannot make the program return to the wrong place. tracer.cpp has the work that every call needs. The rarer
// work is here, where it may use vector registers.

#include <array>

#include "capture/calls/timeline_writer.h"
#include "capture/calls/trace.h"
#include "capture/session/thread_flag.h"
#include "capture/unwind/process_memory.h"

namespace jitscope::capture {

// It starts as zeroed memory, most of which is never touched.
struct ThreadCalls {
  struct Frame {
    // The stack address of its return address. A frame from jitscope_enter has none, and counts as just
    // inside the nearest frame that has one.
    uint64_t slot;
    uint64_t thunk;  // 0 for a frame from jitscope_enter.
    CallRow* row;
    Ticks start;
    uint32_t function;
    bool on_timeline;
  };

  struct SiteKey {
    uint64_t function;        // Its address, or its number for jitscope_enter.
    uint64_t return_address;  // As found on the stack; 0 for jitscope_enter.
    uint32_t caller;
    uint32_t generation;

    // Returns nonzero if the keys differ. It needs one branch, where == needs four.
    uint64_t differs_from(const SiteKey& other) const {
      return (function ^ other.function) | (return_address ^ other.return_address) | (caller ^ other.caller) |
             (generation ^ other.generation);
    }
  };

  // The cached result of resolving a call site.
  struct Site {
    SiteKey key;
    CallRow* row;    // Null if the function is not traced.
    uint64_t thunk;  // 0 if none is needed, or none is left.
  };

  static constexpr unsigned kSiteBits = 14;
  static constexpr size_t kMaxDepth = size_t{1} << 19;

  // A site is cached at this index or the one beside it.
  SIGNAL_SAFE static size_t site_index(const SiteKey& key) {
    constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    return (key.function * 3 + key.return_address + (uint64_t{key.caller} << 24)) * kGoldenRatio >>
           (64 - kSiteBits);
  }

  SIGNAL_SAFE const Site* cached_site(const SiteKey& key) const {
    const size_t index = site_index(key);
    if (__builtin_expect(sites[index].key.differs_from(key), 0) == 0) return &sites[index];
    return sites[index ^ 1].key.differs_from(key) == 0 ? &sites[index ^ 1] : nullptr;
  }

  // Creates a thread's state for `trace`, with its rows in `table`. Returns null if there is no memory.
  SIGNAL_SAFE static ThreadCalls* create(Trace& trace, CallTable& table);

  // Makes `own` belong to the current trace; it is null if there is none, or no memory.
  SIGNAL_SAFE static void join_current_trace();
  SIGNAL_SAFE static void leave_trace();

  // Arranges for `function` to run when a thread that has joined a trace ends. Only the first call counts.
  static void at_thread_exit(void (*function)(void*));

  // Fills the cache. Returns null, and counts a lost call, if the table is full.
  SIGNAL_SAFE const Site* resolve(const SiteKey& key);

  // Returns the innermost frame whose return address is still on the stack. A longjmp can leave dead frames
  // on the shadow stack, and the stack pointer no longer reveals them once the thread has called deeper
  // again. A quick search stops at the first intact return address, which may have survived by chance.
  enum class Search { quick, whole_stack };
  SIGNAL_SAFE Frame* innermost_live_frame(uint64_t sp, Search search);

  static inline SIGNAL_SAFE_THREAD_LOCAL ThreadCalls* own = nullptr;

  Trace* trace;
  // Equals `trace` if the fast path applies: the cycle counter is used, and there is no timeline.
  const void* quick_trace;
  CallTable* table;
  Frame* top;
  Ticks last_reading;   // Of the table's clock.
  Ticks last_time;      // The same, less the cost of tracing so far.
  CallRow* thread_row;  // `root_row` until it has a block.
  uint64_t unpushed;    // Open calls of jitscope_enter that have no frame.
  bool cycle_counter;
  bool timeline;

  size_t block;      // The one that new rows come from, if `has_block`.
  size_t block_end;  // The row at which its Durations start.
  bool has_block;
  TimelineWriter timeline_writer;
  OwnStack stack;
  CallRow root_row;  // Takes the time outside all calls.
  std::array<CallRow*, 16384> rows;
  std::array<Site, size_t{1} << kSiteBits> sites;
  std::array<Frame, kMaxDepth> frames;  // The first is a sentinel.

 private:
  CallRow* row_for(uint32_t caller, uint32_t callee);
  CallRow* add_row(uint32_t caller, uint32_t callee);
  bool take_block();
};

}  // namespace jitscope::capture
