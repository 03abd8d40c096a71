#pragma once

// Hands out the thunks of stubs.S, one for each return address, and keeps them pointing at code that moves.

#include <cstdint>

#include "capture/calls/stubs.h"

namespace jitscope::capture {

SIGNAL_SAFE inline uint64_t thunk_index(uint64_t address) {
  return (address - reinterpret_cast<uint64_t>(jitscope_thunks)) / JITSCOPE_THUNK_SIZE;
}

SIGNAL_SAFE inline bool is_thunk(uint64_t address) { return thunk_index(address) < JITSCOPE_THUNK_COUNT; }

// Any other address is returned as it is.
SIGNAL_SAFE inline uint64_t through_thunk(uint64_t address) {
  return is_thunk(address) ? jitscope_thunk_targets[thunk_index(address)].load(std::memory_order_relaxed)
                           : address;
}

// Returns 0 if all are in use.
SIGNAL_SAFE uint64_t thunk_for(uint64_t return_address);

// One thread at a time may call these two. A thunk belongs to the code that holds its call instruction. One
// that is released still works, until the unused ones have run out.
void move_thunks(uint64_t from, uint64_t to, uint64_t size);
void release_thunks(uint64_t start, uint64_t size);

}  // namespace jitscope::capture
