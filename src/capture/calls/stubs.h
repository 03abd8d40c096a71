#pragma once

// The symbols that the architecture's stubs.S defines, and those that it needs from C++.

#include <array>
#include <atomic>
#include <cstdint>

#include "arch/capture/stub_layout.h"
#include "capture/session/thread_flag.h"

#pragma GCC visibility push(hidden)
extern "C" {

// The entry stub calls this handler, unless it is null. Only the general registers are saved. The handler
// returns the thunk that it stored in `slot`, or 0.
using EntryHandler = uint64_t (*)(uint64_t function, uint64_t* slot);
extern std::atomic<EntryHandler> jitscope_entry_handler;

// Called when a diverted function returns through `thunk`. `sp` is its caller's stack pointer. Only the
// general registers are saved.
void jitscope_on_exit(uint64_t thunk, uint64_t sp);

// The personality routine of the thunks.
int jitscope_on_unwind(int version, int actions);

// Calls function(first, second) with the vector registers saved.
void jitscope_keep_vectors(void (*function)(), uint64_t first, uint64_t second);

// These are labels for addresses, and must not be called from C++. Sites call the first. From the
// second to the third, the stub's unwind rule leads to the function that has called it.
void jitscope_entry_stub_target();
void jitscope_entry_stub_start();
void jitscope_entry_stub_end();
void jitscope_thunks();

// The real return address for each thunk.
extern std::array<std::atomic<uint64_t>, JITSCOPE_THUNK_COUNT> jitscope_thunk_targets;
}
#pragma GCC visibility pop
