#pragma once

// Threads that have just started, and wait to be given their clock. The preload sends each new thread here.
// Without it, or for a thread that does not come from pthread_create, a scan of /proc finds it a little
// later.

#include <sys/types.h>

#include <functional>

#include "base/clock.h"

namespace jitscope::capture {

// New threads wait only while one of these exists. A process has one at a time.
class NewThreads {
 public:
  NewThreads();
  NewThreads(const NewThreads&) = delete;
  NewThreads& operator=(const NewThreads&) = delete;
  ~NewThreads();

  // Calls `admit` for each thread that starts within `duration`, and then lets that thread run.
  void serve(Nanos duration, const std::function<void(pid_t)>& admit);

  struct Queue;

 private:
  Queue& queue_;
};

}  // namespace jitscope::capture
