#pragma once

#include <cstdint>

namespace jitscope {

// The size of a pointer, and of a slot on the stack.
constexpr uint64_t kWord = 8;

// The unit in which the kernel maps and protects memory.
constexpr uint64_t kPageSize = 4096;

}  // namespace jitscope
