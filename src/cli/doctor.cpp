// Checks this machine by recording each runtime for a moment.

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>

#include "analysis/health.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "launch/command.h"
#include "launch/sampler_probe.h"

namespace jitscope::cli {
namespace {

using namespace analysis;

void print_check(const char* verdict, std::string_view subject, std::string_view text) {
  print_wrapped(fmt::format("{:<8}{:<9}", verdict, subject), text);
}

Profile record_busy_loop(const launch::Agent& agent) {
  const Descriptor file(memfd_create("jitscope-doctor", MFD_CLOEXEC));
  if (!file) throw Error("cannot make a file in memory: " + errno_text());
  const launch::RecordOptions options{.output = fmt::format("/proc/self/fd/{}", file.get()),
                                      .command = {agent.runtime, agent.busy_loop[0], agent.busy_loop[1]}};
  std::string failure;
  const int status = launch::record(options, [&](const auto& result) { failure = result.failure; });
  if (!failure.empty()) throw Error(failure);
  if (status != 0) throw Error(fmt::format("a test program exited with status {}", status));
  return load_profile(options.output);
}

bool has_managed_frames(const Profile& profile) {
  for (FrameId id = 0; id < profile.frames.size(); ++id) {
    if (profile.is_managed(id)) return true;
  }
  return false;
}

// A runtime that is not installed is no fault.
bool check_runtime(const launch::Agent& agent) {
  try {
    const Profile profile = record_busy_loop(agent);
    const bool works = has_managed_frames(profile);
    print_check(works ? "ok" : "FAILED", agent.runtime,
                works ? fmt::format("{}: a test run gave {}", profile.processes[0].identity.version,
                                    count_text(profile.samples.size(), "sample"))
                      : "a test run gave no samples of its code");
    for (const std::string& warning : all_warnings(profile)) print_check("note", agent.runtime, warning);
    return works;
  } catch (const launch::LaunchError& error) {
    print_check("missing", agent.runtime, fmt::format("{}; install it, or put it on PATH", error.what()));
    return true;
  } catch (const Error& error) {
    print_check("FAILED", agent.runtime, error.what());
    return false;
  }
}

}  // namespace

int run_doctor() {
  print_heading(
      fmt::format("jitscope {}, with agents in {}", JITSCOPE_VERSION, launch::agent_folder().string()));
  const std::string refusal = launch::perf_event_refusal();
  print_check(refusal.empty() ? "ok" : "note", "sampler",
              refusal.empty() ? "perf_event_open works"
                              : refusal + "; CPU timers will sample, once a scheduler tick");
  const auto agents = launch::agents();
  return std::count_if(agents.begin(), agents.end(), check_runtime) == std::ssize(agents) ? 0 : kBadInput;
}

}  // namespace jitscope::cli
