#pragma once

// Makes signals reach the program once, as they would without us, while the recorder outlives them.
//
// A signal sent to the recorder alone must be passed on. One sent to its process group, like Ctrl-C, has
// reached the program already, and a second would mean "force quit" to many. The two look the same to
// the recorder, so a witness process in the same group is asked whether it got the signal too.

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
