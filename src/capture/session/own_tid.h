#pragma once

// The calling thread's id, cached in thread-local storage.

#include <unistd.h>

#include <cstdint>

#include "capture/session/thread_flag.h"

namespace jitscope::capture {

// 0 until it is first needed, and again in the child of a fork.
inline SIGNAL_SAFE_THREAD_LOCAL uint32_t cached_tid = 0;

// gettid() without the system call.
SIGNAL_SAFE inline uint32_t own_tid() {
  if (cached_tid == 0) cached_tid = gettid();
  return cached_tid;
}

}  // namespace jitscope::capture
