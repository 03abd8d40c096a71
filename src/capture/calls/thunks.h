#pragma once

// Assigns the thunks of stubs.S, one for each return address, and updates them when code moves. A traced
// function returns to its thunk, which reports the exit and jumps to the real return address.

#include <cstdint>

#include "capture/calls/stubs.h"

namespace jitscope::capture {

SIGNAL_SAFE inline uint64_t thunk_index(uint64_t address) {
  return (address - reinterpret_cast<uint64_t>(jitscope_thunks)) / JITSCOPE_THUNK_SIZE;
}

SIGNAL_SAFE inline bool is_thunk(uint64_t address) { return thunk_index(address) < JITSCOPE_THUNK_COUNT; }

// Returns the real return address for a thunk. Any other address is returned unchanged.
SIGNAL_SAFE inline uint64_t through_thunk(uint64_t address) {
  return is_thunk(address) ? jitscope_thunk_targets[thunk_index(address)].load(std::memory_order_relaxed)
                           : address;
}

// Returns 0 if all are in use.
SIGNAL_SAFE uint64_t thunk_for(uint64_t return_address);

// Only one thread at a time may call these two. A thunk belongs to the code that contains its call
// instruction. A released thunk keeps working until it is reused, which happens only after all unused thunks
// are taken.
void move_thunks(uint64_t from, uint64_t to, uint64_t size);
void release_thunks(uint64_t start, uint64_t size);

}  // namespace jitscope::capture
