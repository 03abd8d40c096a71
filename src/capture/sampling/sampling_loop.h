#pragma once

// The loop that keeps the program's threads sampled. It runs on a helper thread: the control thread under
// `jitscope record`, or a SamplingThread in a program that records itself.

#include <optional>

#include "capture/sampling/sampling_session.h"
#include "capture/session/emitter.h"
#include "capture/transport/protocol.h"

namespace jitscope::capture {

// Tells the loop when to start and when to stop. The loop calls it on its own thread.
class SamplingController {
 public:
  // Waits until sampling should start. Returns nothing if it never will.
  virtual std::optional<StartSampling> await_order() = 0;

  // Waits for session.interval(), and returns false to stop the loop. By the first call, every thread of the
  // program is being sampled.
  virtual bool wait(SamplingSession& session) = 0;

 protected:
  ~SamplingController() = default;
};

// Returns when the controller stops it, the emitter is closed, or the program's last thread has ended.
// Running out of memory also ends it, with a warning in the recording.
void run_sampling_loop(SamplingController& controller, Emitter& emitter);

}  // namespace jitscope::capture
