#pragma once

// Wakes one waiting thread, also from a signal handler or from another process. std::atomic's own wait can do
// neither, and has no timeout.

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <optional>

#include "base/clock.h"

namespace jitscope::capture {

class SIGNAL_SAFE Doorbell {
 public:
  // How often it has been rung. Read this before looking for news, and pass it to wait().
  uint32_t count() const { return count_; }

  void ring() {
    const int saved_errno = errno;
    ++count_;
    syscall(SYS_futex, &count_, FUTEX_WAKE, 1);
    errno = saved_errno;
  }

  // Returns once count() differs from `seen` or the timeout has passed. It may also return early.
  void wait(uint32_t seen, std::optional<Nanos> timeout = std::nullopt) {
    const timespec duration = to_timespec(timeout.value_or(0));
    syscall(SYS_futex, &count_, FUTEX_WAIT, seen, timeout ? &duration : nullptr);
  }

 private:
  std::atomic<uint32_t> count_;
};

}  // namespace jitscope::capture
