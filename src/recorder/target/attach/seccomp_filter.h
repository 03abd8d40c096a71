#pragma once

// Works out what a thread's seccomp filters would do to the system calls of our library. A filter may kill
// the process for a call, so we cannot find out by trying.

#include <linux/filter.h>
#include <sys/types.h>

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace jitscope::recorder {

using SeccompFilter = std::vector<sock_filter>;

// The thread must be stopped under our ptrace. Returns nothing without CAP_SYS_ADMIN, or if we are under a
// filter ourselves.
std::optional<std::vector<SeccompFilter>> read_seccomp_filters(pid_t tid);

// What can become of a system call, over all values of its arguments.
struct CallOutcomes {
  bool may_run = false;
  bool may_kill = false;  // SIGSYS counts as that.
};

CallOutcomes outcomes_of(std::span<const SeccompFilter> filters, uint32_t call);

// Returns the name of a call that the filters stand in the way of, or "". perf_event_open is not among them.
std::string forbidden_call(std::span<const SeccompFilter> filters);

}  // namespace jitscope::recorder
