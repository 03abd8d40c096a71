#include "recorder/target/attach/process_list.h"

#include <fmt/core.h>

#include "recorder/target/attach/obstacles.h"
#include "recorder/target/attach/task_status.h"
#include "recorder/target/attached_process.h"

namespace jitscope::recorder {

ProcessList list_processes() {
  ProcessList list;
  for (const pid_t pid : numbered_entries("/proc")) {
    const TaskStatus status(pid);
    const auto user = static_cast<uid_t>(status.number("Uid"));
    const Obstacle obstacle = obstacle_in_state(pid);
    if (obstacle.is_permission && (++list.forbidden == 1 || user == geteuid()))
      list.why_forbidden = fmt::format("process {}: {}", pid, obstacle.reason);
    if (obstacle) continue;
    const ProcessImage image(pid);
    if (obstacle_in_image(image)) continue;
    const Agent* agent = agent_for(image);
    std::error_code ignored;
    list.processes.push_back({.pid = pid,
                              .user = user,
                              .runtime = std::string(agent != nullptr ? agent->runtime : format::kNoRuntime),
                              .is_in_container = !std::filesystem::equivalent(
                                  fmt::format("/proc/{}/ns/mnt", pid), "/proc/self/ns/mnt", ignored),
                              .has_seccomp_filter = status.number("Seccomp") != 0,
                              .command = command_of(pid)});
  }
  return list;
}

}  // namespace jitscope::recorder
