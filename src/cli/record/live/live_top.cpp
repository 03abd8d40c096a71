#include "cli/record/live/live_top.h"

#include <fmt/core.h>

#include <csignal>

#include "cli/common/terminal.h"
#include "cli/record/commands.h"
#include "cli/record/live/live_view.h"
#include "recorder/recorder.h"
#include "recorder/target/attached_process.h"
#include "recorder/target/launched_command.h"

namespace jitscope::cli {
namespace {

// Returns whether the recording worked.
bool show_live(const LiveOptions& options, LiveView& view, recorder::Target& target) {
  const recorder::RecordResult result =
      recorder::record({.hz = options.hz,
                        .wall = options.wall,
                        .duration = options.duration,
                        .rotation = {.interval = kSecond, .finished = &view.files()}},
                       target);
  for (const std::string& warning : result.output.warnings) print_warning(warning);
  if (!result.failure.empty()) print_notice(result.failure);
  return result.failure.empty() && result.tally.processes > 0;
}

}  // namespace

int run_live_top(const ReportOptions& report, const TopOptions& top, const LiveOptions& options) {
  const auto granularity = top.lines ? analysis::Granularity::line : analysis::Granularity::function;
  try {
    if (options.pid != 0) {
      recorder::AttachedProcess process(options.pid, options.trust_seccomp);
      const std::string title =
          fmt::format("process {}: {}", options.pid, short_command_text(process.command_line()));
      LiveView view(report, granularity, {title, options.wall});
      return show_live(options, view, process) ? 0 : kRecorderFailed;
    }
    recorder::LaunchedCommand command(options.command);
    LiveView view(report, granularity, {short_command_text(options.command), options.wall});
    const bool has_worked = show_live(options, view, command);
    const int status = command.wait();
    if (view.has_quit() && status == 128 + SIGTERM) return 0;
    return status == 0 && !has_worked ? kRecorderFailed : status;
  } catch (const std::exception& error) {
    return report_failure(error);
  }
}

}  // namespace jitscope::cli
