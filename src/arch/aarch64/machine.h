#pragma once

// The sizes that the architecture and its ABI fix.

#include <unistd.h>

#include <cstdint>

#include "base/signal_safe.h"

namespace jitscope {

// The size of a pointer, and of a slot on the stack.
constexpr uint64_t kWord = 8;

// The unit in which the kernel maps and protects memory. A kernel is built for 4, 16 or 64 KiB.
constexpr uint64_t kMinPageSize = 4 << 10;
constexpr uint64_t kMaxPageSize = 64 << 10;
SIGNAL_SAFE inline uint64_t page_size() { return getpagesize(); }

// The kernel gives a process no higher address unless it asks for one.
constexpr unsigned kAddressBits = 48;

// A function uses no bytes below the stack pointer.
constexpr uint64_t kRedZone = 0;

// The stack pointer is always a multiple of this.
constexpr uint64_t kStackAlignment = 16;

}  // namespace jitscope
