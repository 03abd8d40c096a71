#pragma once

#include <memory>

#include "capture/session/emitter.h"
#include "capture/transport/protocol.h"

namespace jitscope::capture {

// Runs the sampling loop on a helper thread for as long as it exists. A program that records itself uses this
// instead of the control thread. The emitter must outlive it.
class SamplingThread {
 public:
  // Returns once every thread is being sampled. Throws std::system_error.
  SamplingThread(const StartSampling& order, Emitter& emitter);
  SamplingThread(const SamplingThread&) = delete;
  SamplingThread& operator=(const SamplingThread&) = delete;
  ~SamplingThread();

 private:
  struct Shared;

  std::shared_ptr<Shared> shared_;
};

}  // namespace jitscope::capture
