#pragma once

// The code that runs on every call under --counts-only. It takes no lock, and preserves the vector registers.

#include <cstdint>

#include "base/signal_safe.h"

namespace jitscope::capture {

// The entry stub's handler.
SIGNAL_SAFE uint64_t count_entry(uint64_t function, uint64_t* slot);

// For jitscope_enter.
SIGNAL_SAFE void count_call(uint32_t id);

}  // namespace jitscope::capture
