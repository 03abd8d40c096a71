#pragma once

// What ThreadRegisters keeps of a stopped thread.

#include <sys/user.h>

#include <cstdint>
#include <optional>
#include <string>

namespace jitscope::recorder {

// The kernel has set an interrupted system call up to be made again before the thread stops, and has
// forgotten the call. So we must know it from before the stop.
constexpr bool kStopShowsSystemCall = false;

struct ThreadState {
  user_regs_struct general;
  uint64_t thread_pointer;
  std::string vectors;  // As the records of a signal frame.

  // Of the system call, if the thread is on its way out of one. x0 has only one of the two.
  std::optional<int64_t> result;
  uint64_t first_argument;
};

}  // namespace jitscope::recorder
