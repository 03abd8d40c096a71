#pragma once

// Kinds of time that we measure but have no stack for. Each is recorded as a sample of one frame with a fixed
// name.

#include "format/records.h"

namespace jitscope::capture {

enum class StacklessTime : uint32_t {
  start_up = 1,  // Before the process could load an agent.
  profiler = 2,  // An agent's own work on one of the program's threads.
  kernel = 3,    // In system calls, where they cannot be sampled safely.
  waiting = 4,   // In waits that ended before their stack could be read.
  exit = 5,      // After the process stopped recording, mostly for the kernel to free its memory.
};

constexpr format::Label label_of(StacklessTime kind, Nanos time, uint32_t tid) {
  return {.time = time,
          .tid = tid,
          .address = format::kLabelBit | static_cast<Address>(kind),
          .kind = format::CodeKind::stub,
          .tier = kind == StacklessTime::profiler ? "profiler" : "native",
          .function = {.name = kind == StacklessTime::start_up   ? "[process start-up]"
                               : kind == StacklessTime::profiler ? "[jitscope]"
                               : kind == StacklessTime::exit     ? "[process exit]"
                               : kind == StacklessTime::waiting  ? "[brief waits]"
                                                                 : "[kernel]"}};
}

}  // namespace jitscope::capture
