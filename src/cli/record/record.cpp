#include <fmt/core.h>

#include <filesystem>

#include "analysis/load/loader.h"
#include "cli/common/terminal.h"
#include "cli/objects/exact_lifetimes.h"
#include "cli/record/commands.h"
#include "format/series_names.h"
#include "recorder/target/attached_process.h"
#include "recorder/target/launched_command.h"

namespace jitscope::cli {
namespace {

void print_verification(const std::string& file) {
  analysis::LifeSink ignored;
  const std::string text = verification_text(analysis::load_recording(file, {.lives = &ignored}));
  print_notice(text.empty() ? "lifetimes were not verified: the runtime made no full mark" : text);
}

void print_summary(const recorder::RecordOptions& options, const recorder::RecordResult& result) {
  const recorder::Tally& tally = result.tally;
  for (const std::string& warning : result.output.warnings) print_warning(warning);
  if (!result.failure.empty()) return print_notice(result.failure + "; the recording stops there");
  if (tally.processes == 0 && result.output.replaced_a_file)
    print_notice(fmt::format("{0} has no samples now; the earlier recording is {0}.old", options.output));
  if (tally.processes == 0) return;

  if (tally.lost > 0)
    print_warning(count_text(tally.lost, "record") + " lost; a larger --buffer or a lower --hz helps");
  if (!tally.complete) print_warning("the recording is incomplete: a process crashed or was killed");
  const bool is_series = options.rotation.interval.has_value();
  // The star stays outside the quotes, for the shell.
  const std::string pattern = format::part_name(options.output, "*");
  const size_t star = pattern.rfind('*');
  const std::string series = command_text({pattern.substr(0, star)}) + '*' + pattern.substr(star + 1);
  const std::string kept = result.output.files > options.rotation.keep
                               ? fmt::format(", and kept the last {}", options.rotation.keep)
                               : "";
  print_notice(fmt::format(
      "wrote {} ({}): {}, {} of {} time, {}{}{}{}{}",
      is_series || result.output.files > 1 ? count_text(result.output.files, "file") + kept : options.output,
      size_text(result.output.size), count_text(tally.samples, "sample"), duration_text(tally.sampled_time),
      options.wall ? "thread" : "CPU", options.calls.enabled ? count_text(tally.calls, "call") + ", " : "",
      tally.traces > 0              ? count_text(tally.allocations, "object") + ", "
      : options.allocations.enabled ? count_text(tally.allocations, "sampled object") + ", "
                                    : "",
      options.native_interval != 0 ? count_text(tally.blocks, "sampled native block") + ", " : "",
      tally.snapshots > 0 ? count_text(tally.snapshots, "heap snapshot") + ", " : "",
      count_text(tally.processes, "process")));
  std::error_code ignored;
  if (options.trace.verify && tally.traces > 0 && std::filesystem::is_regular_file(options.output, ignored))
    print_verification(options.output);
  print_notice((tally.traces > 0        ? "next: jitscope lifetimes"
                : tally.snapshots > 0   ? "next: jitscope heap"
                : tally.allocations > 0 ? "next: jitscope allocs"
                : tally.blocks > 0      ? "next: jitscope allocs --native"
                : tally.calls > 0       ? "next: jitscope calls"
                                        : "next: jitscope top") +
               (is_series                        ? ' ' + series
                : options.output == kDefaultFile ? ""
                                                 : ' ' + command_text({options.output})));
}

int record_attached(const recorder::RecordOptions& options) {
  recorder::AttachedProcess process(options.pid, options.trust_seccomp);
  if (options.paused) {
    print_notice(fmt::format("paused; begin with `jitscope start {}`", options.pid));
  } else if (!options.duration) {
    print_notice(fmt::format("recording process {}; Ctrl-C detaches, and the program runs on", options.pid));
  }
  const recorder::RecordResult result = recorder::record(options, process);
  print_summary(options, result);
  const bool lacks_snapshot = options.duration == 0 && result.tally.snapshots == 0;
  return !result.failure.empty() || result.tally.processes == 0 || lacks_snapshot ? kRecorderFailed : 0;
}

}  // namespace

int report_failure(const std::exception& error) {
  print_notice(error.what());
  const auto* launch = dynamic_cast<const recorder::LaunchError*>(&error);
  return launch != nullptr ? launch->exit_status() : kRecorderFailed;
}

int run_record(const recorder::RecordOptions& options) {
  try {
    if (options.pid != 0) return record_attached(options);
    if (options.paused) print_notice(fmt::format("paused; begin with `jitscope start {}`", getpid()));
    recorder::LaunchedCommand command(options.command, options.programs);
    const recorder::RecordResult result = recorder::record(options, command);
    print_summary(options, result);
    const int status = command.wait();
    const bool failed = !result.failure.empty() || result.tally.processes == 0;
    return status == 0 && failed ? kRecorderFailed : status;
  } catch (const std::exception& error) {
    return report_failure(error);
  }
}

}  // namespace jitscope::cli
