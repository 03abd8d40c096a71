#pragma once

// Holds each new thread until it has a ThreadClock, so that it is sampled from its start. The preload calls
// this from pthread_create. Without the preload, or for a thread that starts in another way, a scan of /proc
// finds the thread a little later.

#include <sys/types.h>

#include <functional>

#include "base/signal_safe.h"

namespace jitscope::capture {

// New threads wait only while one of these exists. A process has one at a time.
class NewThreads {
 public:
  // A thread that starts rings the control bell of the current recording.
  NewThreads();
  NewThreads(const NewThreads&) = delete;
  NewThreads& operator=(const NewThreads&) = delete;
  ~NewThreads();

  // Whether the preload reports new threads.
  bool is_hooked() const { return is_hooked_; }

  // Calls `admit` for each thread that is waiting, and then lets that thread run. Returns whether a thread
  // has started or ended since the last call.
  bool serve(const std::function<void(pid_t)>& admit);

  struct Queue;

 private:
  Queue& queue_;
  bool is_hooked_ = false;
};

// Tells the recorder to look out for a new process, which may be one that cannot join the recording.
SIGNAL_SAFE void announce_child();

// Call it on a thread that the preload has not reported, so that NewThreads learns of that thread's end too.
void watch_end_of_own_thread();

}  // namespace jitscope::capture
