#pragma once

// Thread-local state that a signal handler can read.

#include <atomic>
#include <utility>

#include "base/signal_safe.h"

// Other TLS models allocate on first use, which a signal handler cannot.
#define SIGNAL_SAFE_THREAD_LOCAL __attribute__((tls_model("initial-exec"))) constinit thread_local

namespace jitscope::capture {

// Sets a thread-local flag for as long as it exists, to mark that the thread is inside some section of code.
// Each Tag has a separate flag.
template <class Tag>
class SIGNAL_SAFE ThreadFlag {
 public:
  ThreadFlag() : was_set_(std::exchange(flag(), true)) {
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }
  ThreadFlag(const ThreadFlag&) = delete;
  ThreadFlag& operator=(const ThreadFlag&) = delete;
  ~ThreadFlag() {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    flag() = was_set_;
  }

  static bool is_set() { return flag(); }

 private:
  static bool& flag() {
    static SIGNAL_SAFE_THREAD_LOCAL bool value = false;
    return value;
  }

  bool was_set_;
};

}  // namespace jitscope::capture
