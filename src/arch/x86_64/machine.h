#pragma once

// The sizes that the architecture and its ABI fix.

#include <cstdint>

namespace jitscope {

// The size of a pointer, and of a slot on the stack.
constexpr uint64_t kWord = 8;

// The unit in which the kernel maps and protects memory. On other architectures it is known only at run
// time, and lies between these two.
constexpr uint64_t kMinPageSize = 4096;
constexpr uint64_t kMaxPageSize = kMinPageSize;
constexpr uint64_t page_size() { return kMinPageSize; }

// The kernel gives a process no higher address unless it asks for one.
constexpr unsigned kAddressBits = 47;

// The bytes below the stack pointer that a function may use without moving the pointer.
constexpr uint64_t kRedZone = 128;

}  // namespace jitscope
