#pragma once

#include <cstdint>

namespace jitscope::capture {

// How many more bytes this process can use, by the least of the system, its cgroups and its own limits.
uint64_t free_memory();

}  // namespace jitscope::capture
