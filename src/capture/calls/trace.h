#pragma once

// One run of call tracing, from its start to its stop, as the program's threads see it.

#include <atomic>
#include <span>

#include "capture/session/wiped_on_fork.h"
#include "capture/transport/call_table.h"

namespace jitscope::capture {

// Owns the mapping of the call table. A thread may still be writing to the table when tracing stops, so each
// thread holds a reference, and the last to release it unmaps the table.
class Trace {
 public:
  // Makes a trace current; it takes over the mapping. Returns false without memory.
  static bool begin(std::span<char> table);
  static void end();
  static void forget_after_fork();

  // Use the result only for comparison, unless the caller holds a reference.
  SIGNAL_SAFE static Trace* current() { return current_trace.get(std::memory_order_relaxed); }

  // The current trace with a new reference, or null.
  SIGNAL_SAFE static Trace* acquire();
  SIGNAL_SAFE void release();

  SIGNAL_SAFE static void count_lost_call();

  // Lets the drain free the calling thread's blocks, once it has read them.
  SIGNAL_SAFE void release_own_blocks() const;

  // Incremented whenever an address may have come to mean another function or thunk. That invalidates the
  // threads' caches of call sites.
  static constinit inline std::atomic<uint32_t> generation = 0;

  // Set when a thread has cached the fact that an address has no code.
  static constinit inline std::atomic<bool> met_unknown_code = false;

  CallTable& table() const { return *reinterpret_cast<CallTable*>(mapping_.data()); }
  size_t block_count() const { return CallTable::blocks_in(mapping_.size()); }

 private:
  explicit Trace(std::span<char> mapping) : mapping_(mapping) {}

  static constinit inline WipedOnFork<Trace> current_trace;

  std::span<char> mapping_;
  std::atomic<uint64_t> references_ = 1;
};

// The id of the function whose code is at `address`, or kUnknownFunction.
SIGNAL_SAFE uint32_t function_at(uint64_t address);

// Maps zeroed memory, whose pages are allocated on first use. Returns null on failure.
SIGNAL_SAFE void* map_private(size_t size);

}  // namespace jitscope::capture
