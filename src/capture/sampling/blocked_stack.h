#pragma once

// Reads the stack of a blocked thread, from another thread.
//
// A signal would make the thread's blocking call fail with EINTR. Instead, /proc gives the thread's pc and
// sp, and its CPU clock proves that it did not run while we read its stack. A walk takes longer than many
// waits do, so we walk a copy of the stack, which takes only a few microseconds to make.

#include <array>

#include "base/descriptor.h"
#include "capture/sampling/stack_recorder.h"
#include "capture/session/emitter.h"

namespace jitscope::capture {

// Only one thread at a time may use it.
class BlockedStack {
 public:
  struct Sight {
    bool is_blocked = false;
    std::optional<Unwinder::Stack> stack;  // Valid until the next look. Nothing if the thread woke too soon.
    Nanos cpu = 0;                         // The thread's clock for as long as it has that stack.
  };

  // Leaves the buffer untouched, so that only the part in use takes memory.
  BlockedStack() {}  // NOLINT(modernize-use-equals-default)

  Sight look(pid_t tid, Emitter& emitter);

  static bool is_blocked(pid_t tid);

 private:
  Sight look_once(pid_t tid, const Descriptor& state, Address top, Emitter& emitter);

  StackRecorder recorder_;
  std::array<char, size_t{1} << 20> copy_;
};

}  // namespace jitscope::capture
