#pragma once

// Rewrites the starts of functions that other threads may be running. Each architecture implements it.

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

}  // namespace jitscope::runtimes
