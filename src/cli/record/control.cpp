#include "recorder/control.h"

#include <fmt/core.h>

#include "cli/common/terminal.h"
#include "cli/record/commands.h"
#include "recorder/target/attached_process.h"

namespace jitscope::cli {

int run_start(pid_t pid) {
  const std::string file = recorder::control_recording(pid, capture::Request::Action::start);
  print_notice(fmt::format("sampling into {}; finish with `jitscope stop {}`", file, pid));
  return 0;
}

int run_stop(pid_t pid, bool is_final) {
  using Action = capture::Request::Action;
  const std::string file = recorder::control_recording(pid, is_final ? Action::finish : Action::stop);
  print_notice(fmt::format("{} is complete, and the program runs on", file));
  print_notice("next: jitscope top " + command_text({file}));
  return 0;
}

int run_snapshot(pid_t pid, recorder::RecordOptions options) {
  if (!recorder::is_being_recorded(pid)) {
    if (recorder::AttachedProcess(pid).agent() == nullptr)
      throw Error(
          fmt::format("process {} has no runtime whose heap jitscope can read; see `jitscope ps`", pid));
    options.pid = pid;
    options.duration = 0;
    options.snapshots.at_exit = true;
    return run_record(options) == 0 ? 0 : kBadInput;
  }
  const std::string file = recorder::control_recording(pid, capture::Request::Action::snapshot);
  print_notice(fmt::format("the snapshot is in {}, and the recording goes on", file));
  print_notice("next: jitscope heap " + command_text({file}));
  return 0;
}

}  // namespace jitscope::cli
