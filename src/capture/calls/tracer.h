#pragma once

// The code that runs on every traced entry and exit. It takes no lock, allocates only with mmap, and
// preserves the vector registers.

#include <cstdint>

#include "base/signal_safe.h"

namespace jitscope::capture {

// The entry stub's handler. Exits arrive at jitscope_on_exit.
SIGNAL_SAFE uint64_t trace_entry(uint64_t function, uint64_t* slot);

// For jitscope_enter, jitscope_reenter, jitscope_leave and jitscope_unwound.
SIGNAL_SAFE void trace_enter(uint32_t id);
SIGNAL_SAFE void trace_reenter(uint32_t id);
SIGNAL_SAFE void trace_leave(uint32_t id);
SIGNAL_SAFE void trace_unwound();

void trace_thread_exit(void* unused);

}  // namespace jitscope::capture
