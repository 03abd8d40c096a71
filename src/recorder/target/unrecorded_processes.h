#pragma once

// Finds the target's descendants that are not recorded, and measures their CPU time, so that we can warn when
// a profile leaves out part of the work.
//
// It polls /proc, since a static executable cannot report to us. It sees a process only when it polls, so its
// times are lower bounds.

#include <sys/types.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/descriptor.h"
#include "format/records.h"

namespace jitscope::recorder {

class UnrecordedProcesses {
 public:
  // Construct it before the target starts.
  UnrecordedProcesses();

  void watch(pid_t command);
  void poll();

  // How long the next poll can wait. That grows with the time since one of them used the CPU.
  Nanos interval() const;

  // A recorded process is starting another.
  void expect_child();

  // The process has joined the recording.
  void note_recorded(pid_t pid);
  // The process has left the recording, which holds `recorded_cpu` of its time. It may have called exec.
  void note_left(pid_t pid, Nanos recorded_cpu);

  // `total_cpu` is that of the command and all that it waited for, if it has ended.
  std::vector<std::string> warnings(std::optional<Nanos> total_cpu) const;

 private:
  struct Program {
    std::string name;
    std::string reason;        // Why it is not recorded.
    bool is_left_out = false;  // We could have recorded it, and chose not to.
    auto operator<=>(const Program&) const = default;
  };

  struct Process {
    std::string executable;
    std::optional<Program> program;  // Nothing while it is recorded.
    Nanos cpu = 0;
    Nanos recorded_cpu = 0;  // The part of `cpu` that is in the recording.
    bool is_recorded = false;
    bool has_left = false;
  };

  static Program describe(pid_t pid, const std::string& executable);
  void find_new_processes();
  bool update(pid_t pid, Process& process);

  Descriptor load_average_;
  pid_t newest_pid_;
  std::map<pid_t, Process> running_;
  std::map<Program, Nanos> ended_;
  Nanos ended_cpu_ = 0;  // Includes the recorded processes.
  Nanos polled_at_ = 0;
  Nanos busy_at_ = 0;
};

}  // namespace jitscope::recorder
