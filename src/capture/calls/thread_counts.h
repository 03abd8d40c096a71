#pragma once

// One thread's counters under --counts-only. There is no clock, no shadow stack and no hook at a function's
// exit. The counters are in blocks of the call table, and each block serves a range of function ids.
//
// counter.cpp has the work that every call needs. The rarer work is here, where it may use vector registers.

#include <array>
#include <span>

#include "capture/calls/function_table.h"
#include "capture/calls/trace.h"
#include "capture/session/thread_flag.h"

namespace jitscope::capture {

// It starts as zeroed memory, most of which is never touched.
struct ThreadCounts {
  using Counter = CounterBlock::value_type;

  // The cached counter of the code at an entry site.
  struct Site {
    uint64_t function;
    uint32_t generation;
    Counter* counter;
  };

  static constexpr size_t kBlockSize = std::tuple_size_v<CounterBlock>;
  static constexpr unsigned kSiteBits = 13;

  // Generated code may keep the address of a counter, so the table stays mapped for good.
  static void begin();
  static void end();
  SIGNAL_SAFE static bool is_on() { return trace.get(std::memory_order_relaxed) != nullptr; }

  // These create `own` if they must. They return null, and count a lost call, if there is no room.
  SIGNAL_SAFE static Counter* counter_for(uint32_t id);
  SIGNAL_SAFE static Counter* counter_at(uint64_t function);

  // The calling thread's counters for the lowest ids, in one piece. Empty if there is no room.
  static std::span<Counter> in_one_piece();

  SIGNAL_SAFE Site& site_of(uint64_t function) {
    constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    return sites[function * kGoldenRatio >> (64 - kSiteBits)];
  }

  static constinit inline WipedOnFork<Trace> trace;
  static inline SIGNAL_SAFE_THREAD_LOCAL ThreadCounts* own = nullptr;

  Counter ignored;  // Takes the calls of functions that are not traced.
  Counter* piece;
  std::array<CounterBlock*, kMaxFunctions / kBlockSize> blocks;
  std::array<Site, size_t{1} << kSiteBits> sites;
};

}  // namespace jitscope::capture
