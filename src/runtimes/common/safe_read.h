#pragma once

#include <cstddef>
#include <cstdint>

namespace jitscope::runtimes {

// Copies this process's memory, and returns false instead of faulting. It takes a few system calls.
bool try_read(uint64_t address, void* out, size_t size);

}  // namespace jitscope::runtimes
