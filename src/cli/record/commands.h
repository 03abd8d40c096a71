#pragma once

// The subcommands that need the recorder. Each returns the exit status, or throws Error.

#include <sys/types.h>

#include <exception>

#include "cli/common/commands.h"
#include "recorder/recorder.h"

namespace jitscope::cli {

int run_record(const recorder::RecordOptions& options);
int run_start(pid_t pid);
int run_stop(pid_t pid, bool is_final);
// Attaches to a process that is not being recorded, with the output and the settings in `options`.
int run_snapshot(pid_t pid, recorder::RecordOptions options);
int run_ps(bool as_json);
int run_doctor();

// Prints why a recording could not be made, and returns the exit status for that.
int report_failure(const std::exception& error);

}  // namespace jitscope::cli
