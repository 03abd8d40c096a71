#pragma once

// Opens the perf event that triggers samples. The recorder also uses it to test whether perf events are
// allowed.

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "format/records.h"

namespace jitscope::capture {

// Opens a disabled event that overflows after each `period` of a thread's CPU time. It ignores periods
// that end in the kernel: that needs no privilege, and its signal then never interrupts a system call.
inline Descriptor open_perf_event(pid_t tid, Nanos period) {
  perf_event_attr attributes{};
  attributes.size = sizeof attributes;
  attributes.type = PERF_TYPE_SOFTWARE;
  attributes.config = PERF_COUNT_SW_CPU_CLOCK;
  attributes.sample_period = period;
  attributes.disabled = 1;
  attributes.exclude_kernel = 1;
  attributes.exclude_hv = 1;
  return Descriptor(
      static_cast<int>(syscall(SYS_perf_event_open, &attributes, tid, -1, -1, PERF_FLAG_FD_CLOEXEC)));
}

}  // namespace jitscope::capture
