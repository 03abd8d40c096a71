#include "recorder/target/sampler_probe.h"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <cstdlib>

#include "base/clock.h"
#include "base/error.h"
#include "capture/transport/own_scheduling.h"
#include "capture/transport/perf_event.h"

namespace jitscope::recorder {
namespace {

bool is_sandboxed() { return prctl(PR_GET_SECCOMP) > 0; }

int try_scheduling() {
  const std::atomic<uint32_t> any_filters = UINT32_MAX;
  capture::OwnScheduling scheduling(any_filters);
  scheduling.stay_on(0);
  scheduling.wake_punctually();
  return 0;
}

int try_perf_event() { return capture::open_perf_event(0, kMillisecond) ? 0 : errno; }

// A seccomp filter may kill the caller rather than refuse.
int try_in_child(int (*attempt)()) {
  const pid_t child = fork();
  if (child == 0) {
    prctl(PR_SET_DUMPABLE, 0);
    _exit(attempt());
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) != child) return errno;
  return WIFEXITED(status) ? WEXITSTATUS(status) : EPERM;
}

}  // namespace

std::string perf_event_refusal() {
  const int error = is_sandboxed() ? try_in_child(try_perf_event) : try_perf_event();
  if (error == 0) return {};
  const long paranoid =
      std::strtol(read_file("/proc/sys/kernel/perf_event_paranoid").value_or("").c_str(), nullptr, 10);
  const char* remedy = paranoid > 2     ? "; `sysctl kernel.perf_event_paranoid=2` allows it"
                       : is_sandboxed() ? "; a container's seccomp filter may forbid it"
                                        : "";
  return fmt::format("perf_event_open was refused ({}{})", errno_text(error), remedy);
}

uint32_t filters_that_tolerate_scheduling() {
  static const uint32_t count =
      is_sandboxed() && try_in_child(try_scheduling) == 0 ? capture::count_seccomp_filters().value_or(0) : 0;
  return count;
}

}  // namespace jitscope::recorder
