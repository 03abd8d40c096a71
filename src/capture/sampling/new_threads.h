#pragma once

// Holds each new thread until it has a ThreadClock, so that it is sampled from its start. The preload calls
// this from pthread_create. Without the preload, or for a thread that starts in another way, a scan of /proc
// finds the thread a little later.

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
