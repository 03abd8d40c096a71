#include "recorder/control.h"

#include <fmt/core.h>

#include "cli/common/terminal.h"
#include "cli/record/commands.h"

namespace jitscope::cli {

int run_start(pid_t pid) {
  const std::string file = recorder::control_recording(pid, capture::Request::Action::start);
  print_notice(fmt::format("sampling into {}; finish with `jitscope stop {}`", file, pid));
  return 0;
}

int run_stop(pid_t pid) {
  const std::string file = recorder::control_recording(pid, capture::Request::Action::stop);
  print_notice(fmt::format("{} is complete, and the program runs on", file));
  print_notice("next: jitscope top " + command_text({file}));
  return 0;
}

int run_snapshot(pid_t pid) {
  const std::string file = recorder::control_recording(pid, capture::Request::Action::snapshot);
  print_notice(fmt::format("the snapshot is in {}, and the recording goes on", file));
  print_notice("next: jitscope heap " + command_text({file}));
  return 0;
}

}  // namespace jitscope::cli
