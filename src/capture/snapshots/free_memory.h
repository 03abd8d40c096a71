#pragma once

#include <cstdint>

namespace jitscope::capture {

// Returns how many more bytes this process can use. That is the least of what the system, its cgroups and its
// resource limits allow.
uint64_t free_memory();

}  // namespace jitscope::capture
