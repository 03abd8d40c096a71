#include "launch/sampler_probe.h"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <cstdlib>

#include "capture/clock.h"
#include "capture/perf_event.h"
#include "format/error.h"

namespace jitscope::launch {
namespace {

bool is_sandboxed() { return prctl(PR_GET_SECCOMP) > 0; }

int try_here() { return capture::open_perf_event(0, capture::kMillisecond) ? 0 : errno; }

// A seccomp filter may kill the caller rather than refuse.
int try_in_child() {
  const pid_t child = fork();
  if (child == 0) {
    prctl(PR_SET_DUMPABLE, 0);
    _exit(try_here());
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) != child) return errno;
  return WIFEXITED(status) ? WEXITSTATUS(status) : EPERM;
}

}  // namespace

std::string perf_event_refusal() {
  const int error = is_sandboxed() ? try_in_child() : try_here();
  if (error == 0) return {};
  const long paranoid =
      std::strtol(read_file("/proc/sys/kernel/perf_event_paranoid").value_or("").c_str(), nullptr, 10);
  const char* remedy = paranoid > 2     ? "; `sysctl kernel.perf_event_paranoid=2` allows it"
                       : is_sandboxed() ? "; a container's seccomp filter may forbid it"
                                        : "";
  return fmt::format("perf_event_open was refused ({}{})", errno_text(error), remedy);
}

}  // namespace jitscope::launch
