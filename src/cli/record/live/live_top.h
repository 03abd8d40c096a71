#pragma once

// `top --live`. It records into memory, ends a file every second, and adds each file to the table on show.

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "cli/common/commands.h"

namespace jitscope::cli {

struct LiveOptions {
  bool is_on = false;
  pid_t pid = 0;  // Either this or the command is given.
  std::vector<std::string> command;
  uint32_t hz = 1000;
  bool wall = false;
  bool trust_seccomp = false;
  std::optional<Nanos> duration;
};

int run_live_top(const ReportOptions& report, const TopOptions& top, const LiveOptions& options);

}  // namespace jitscope::cli
