#pragma once

#include <memory>

#include "capture/session/emitter.h"
#include "capture/transport/protocol.h"

namespace jitscope::capture {

// Samples the program for as long as it exists. It is to a program that records itself what the control
// thread is under `jitscope record`.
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
