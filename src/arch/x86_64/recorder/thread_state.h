#pragma once

// What ThreadRegisters keeps of a stopped thread.

#include <sys/user.h>

namespace jitscope::recorder {

// The registers tell which system call the stop has interrupted. The kernel restarts it as they then say.
constexpr bool kStopShowsSystemCall = true;

using ThreadState = user_regs_struct;

}  // namespace jitscope::recorder
