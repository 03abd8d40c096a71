#pragma once

#include <unistd.h>

#include <cstdint>

#include "elf/signal_safe.h"

namespace jitscope::capture {

// gettid() without the system call. It is stale in a forked child, where nothing is recorded.
SIGNAL_SAFE inline uint32_t own_tid() {
  // Other TLS models allocate on first use.
  __attribute__((tls_model("initial-exec"))) static thread_local uint32_t tid = 0;
  if (tid == 0) tid = gettid();
  return tid;
}

}  // namespace jitscope::capture
