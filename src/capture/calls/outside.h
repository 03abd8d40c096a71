#pragma once

// For the files that are compiled without vector registers, because a stub calls them with those still live.

#include <cerrno>
#include <cstdint>

#include "capture/calls/stubs.h"

namespace jitscope::capture {

// Runs `body`, which may call any other file, and preserves the vector registers and errno.
template <class Body>
void outside(Body body) {
  void (*call)(Body*) = [](Body* target) {
    const int saved_errno = errno;
    (*target)();
    errno = saved_errno;
  };
  jitscope_keep_vectors(reinterpret_cast<void (*)()>(call), reinterpret_cast<uint64_t>(&body), 0);
}

}  // namespace jitscope::capture
