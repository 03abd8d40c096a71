#pragma once

// Catches SIGINT, SIGTERM and SIGHUP for as long as it exists, on whichever thread they arrive.

#include <array>
#include <csignal>

#include "base/descriptor.h"

namespace jitscope::recorder {

class Interruption {
 public:
  Interruption();
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption();

  // It is readable from a signal until the next call of take().
  int fd() const { return event_.get(); }

  // Whether a signal has come since the last call.
  bool take() const;

 private:
  static constexpr std::array kSignals = {SIGINT, SIGTERM, SIGHUP};

  Descriptor event_;
  std::array<struct sigaction, kSignals.size()> earlier_{};
};

}  // namespace jitscope::recorder
