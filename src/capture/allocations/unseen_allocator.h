#pragma once

// Finds out whether the program has an allocator whose calls do not reach the malloc wrappers.

#include <string>

#include "injection/malloc_link.h"

namespace jitscope::capture {

struct UnseenAllocator {
  std::string warning;           // Empty if none was found.
  bool replaces_malloc = false;  // Otherwise it works beside a malloc that can be sampled.
};

// `link` is null if the wrappers are not in the process.
UnseenAllocator find_unseen_allocator(const MallocLink* link);

}  // namespace jitscope::capture
