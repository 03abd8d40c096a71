#pragma once

// One span of call tracing, as the program's threads see it.

#include <atomic>
#include <span>

#include "capture/session/wiped_on_fork.h"
#include "capture/transport/call_table.h"

namespace jitscope::capture {

// A thread may be counting in the table at the moment when tracing stops, so each holds a reference, and the
// last to let go unmaps it.
class Trace {
 public:
  // Makes a trace current; it takes over the mapping. Returns false without memory.
  static bool begin(std::span<char> table);
  static void end();
  static void forget_after_fork();

  // Only for comparing, unless the caller has a reference.
  SIGNAL_SAFE static Trace* current() { return current_trace.get(std::memory_order_relaxed); }

  // The current trace with a new reference, or null.
  SIGNAL_SAFE static Trace* acquire();
  SIGNAL_SAFE void release();

  SIGNAL_SAFE static void count_lost_call();

  // Changes whenever an address may have come to mean another function or thunk.
  static constinit inline std::atomic<uint32_t> generation = 0;

  // A thread has found no code at an address, and remembers that.
  static constinit inline std::atomic<bool> met_unknown_code = false;

  CallTable& table() const { return *reinterpret_cast<CallTable*>(mapping_.data()); }
  size_t block_count() const { return CallTable::blocks_in(mapping_.size()); }

 private:
  explicit Trace(std::span<char> mapping) : mapping_(mapping) {}

  static constinit inline WipedOnFork<Trace> current_trace;

  std::span<char> mapping_;
  std::atomic<uint64_t> references_ = 1;
};

// Zeroed memory that costs nothing until it is touched, or null.
SIGNAL_SAFE void* map_private(size_t size);

}  // namespace jitscope::capture
