#pragma once

// Rewrites the starts of functions that other threads may be running, in the way that Linux patches itself:
//
//  1. A breakpoint replaces the first byte. A thread that enters the function now waits in our handler.
//  2. A grace period lets every thread leave the bytes behind it.
//  3. Those bytes are written, and then the first.
//
// SIGTRAP has our handler only meanwhile. A thread that blocks SIGTRAP must not call these functions.

#include <array>
#include <cstdint>
#include <span>

#include "arch/common/calling_convention.h"

namespace jitscope::runtimes {

struct LiveWrite {
  uint8_t* function;
  std::array<uint8_t, kPatchSize> bytes;
};

// Makes all of the writes or none. Only one thread at a time may call it.
bool write_while_running(std::span<const LiveWrite> writes);

// Makes the pages of `code` readable and executable, and adds `protection`.
bool protect_code(std::span<uint8_t> code, int protection);

}  // namespace jitscope::runtimes
