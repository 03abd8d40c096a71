#pragma once

// Starts a child process with our preload library in its environment, and waits for it.

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "format/records.h"
#include "injection/environment.h"

namespace jitscope::recorder {

// The command could not be started. The status is the one that a shell would give.
class LaunchError : public Error {
 public:
  LaunchError(const std::string& message, int exit_status) : Error(message), exit_status_(exit_status) {}
  int exit_status() const { return exit_status_; }

 private:
  int exit_status_;
};

// The child inherits our descriptors, process group and signal settings.
class Command {
 public:
  // Throws LaunchError, or Error if no process can be made. Signals are blocked on return, so that none is
  // missed before a SignalForwarder takes over.
  Command(const std::vector<std::string>& arguments, const Injection& injection);

  pid_t pid() const { return pid_; }

  // The status from waitpid, once it has ended.
  std::optional<int> poll();
  int wait();

  // Of the process and the children that it waited for, once it has ended.
  std::optional<Nanos> cpu_time() const { return cpu_time_; }

 private:
  // Returns false with errno set if wait4 fails.
  bool reap(int options);

  pid_t pid_ = 0;
  std::optional<int> status_;
  std::optional<Nanos> cpu_time_;
};

// 128 + N for signal N.
int exit_status_of(int wait_status);

}  // namespace jitscope::recorder
