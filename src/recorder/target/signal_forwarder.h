#pragma once

// Makes each signal reach the program exactly once, as it would without us, and keeps the recorder alive.
//
// A signal that is sent to the recorder alone must be forwarded. One that is sent to its process group, like
// Ctrl-C, has reached the program already, and many programs take a second one as "force quit". The recorder
// cannot tell the two apart, so it asks a witness process in the same group whether that got the signal too.

#include <sys/types.h>

#include "base/descriptor.h"

namespace jitscope::recorder {

class SignalForwarder {
 public:
  // Call with signals blocked; it unblocks them. There is one instance.
  explicit SignalForwarder(pid_t program);
  SignalForwarder(const SignalForwarder&) = delete;
  SignalForwarder& operator=(const SignalForwarder&) = delete;
  ~SignalForwarder();

  // Call once the program has been waited for, since its pid may then be reused.
  static void stop();

  // Whether the user has asked the command to end.
  static bool was_interrupted();

 private:
  pid_t witness_ = -1;
  Descriptor socket_;
};

}  // namespace jitscope::recorder
