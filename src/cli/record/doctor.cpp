// Checks this machine by recording each runtime for a moment.

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "analysis/load/loader.h"
#include "analysis/model/health.h"
#include "cli/common/terminal.h"
#include "cli/record/commands.h"
#include "injection/ports.h"
#include "recorder/target/agents.h"
#include "recorder/target/launched_command.h"
#include "recorder/target/sampler_probe.h"

namespace jitscope::cli {
namespace {

using namespace analysis;
namespace fs = std::filesystem;

void print_check(const char* verdict, std::string_view subject, std::string_view text) {
  print_wrapped(fmt::format("{:<8}{:<14}", verdict, subject), text);
}

// A private folder, removed with all that a probe leaves in it.
class Workplace {
 public:
  Workplace() : path_(fs::temp_directory_path() / "jitscope-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) throw Error(fmt::format("cannot make {}: {}", path_, errno_text()));
  }
  Workplace(const Workplace&) = delete;
  Workplace& operator=(const Workplace&) = delete;
  ~Workplace() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  std::string file(const char* name) const { return path_ + '/' + name; }

 private:
  std::string path_;
};

Profile record_probe(const recorder::Probe& probe) {
  const Workplace workplace;
  const std::string source = workplace.file(probe.file);
  if (!(std::ofstream(source) << probe.content << std::flush)) throw Error("cannot write " + source);
  const recorder::RecordOptions options{.output = workplace.file("probe.jitscope")};
  recorder::LaunchedCommand command({probe.program, source});
  const std::string failure = recorder::record(options, command).failure;
  const int status = command.wait();
  if (!failure.empty()) throw Error(failure);
  if (status != 0) throw Error(fmt::format("a test program exited with status {}", status));
  return load_recording(options.output);
}

bool has_managed_frames(const Profile& profile) {
  for (FrameId id = 0; id < profile.frames.size(); ++id) {
    if (profile.is_managed(id)) return true;
  }
  return false;
}

// The packages of which one would add an agent for the runtime; empty if the build has one.
std::string missing_headers(std::string_view runtime) {
  std::string packages;
  for (const recorder::Agent& agent : recorder::agents()) {
    if (agent.runtime != runtime) continue;
    if (std::error_code ignored; agent.headers == nullptr || fs::exists(agent_folder() / agent.file, ignored))
      return {};
    packages += (packages.empty() ? "" : " or ") + std::string(agent.headers);
  }
  return packages;
}

// A runtime that is not installed, or that the build has left out, is no fault.
bool check_runtime(const recorder::Agent& agent) {
  const std::string_view runtime = agent.runtime;
  if (&*std::ranges::find(recorder::agents(), runtime, &recorder::Agent::runtime) != &agent) return true;
  if (!is_agent_ported(agent.file)) {
    print_check("missing", agent.runtime, "jitscope has no adapter for it on this architecture");
    return true;
  }
  if (const std::string headers = missing_headers(runtime); !headers.empty()) {
    print_check("missing", agent.runtime,
                fmt::format("this jitscope was built without it; install {}, and build again", headers));
    return true;
  }
  if (agent.probe.program == nullptr) {
    print_check("note", agent.runtime, "not tried, since it runs only programs that have been built");
    return true;
  }
  try {
    const Profile profile = record_probe(agent.probe);
    const bool works = has_managed_frames(profile);
    print_check(works ? "ok" : "FAILED", agent.runtime,
                works ? fmt::format("{}: a test run gave {}", profile.processes[0].identity.version,
                                    count_text(profile.samples.size(), "sample"))
                      : "a test run gave no samples of its code");
    for (const std::string& warning : all_warnings(profile)) print_check("note", agent.runtime, warning);
    return works;
  } catch (const recorder::LaunchError& error) {
    print_check("missing", agent.runtime,
                fmt::format("{}; install {}, or put it on PATH", error.what(), agent.probe.package));
    return true;
  } catch (const std::runtime_error& error) {
    print_check("FAILED", agent.runtime, error.what());
    return false;
  }
}

}  // namespace

int run_doctor() {
  print_heading(fmt::format("jitscope {}, with agents in {}", JITSCOPE_VERSION, agent_folder().string()));
  const std::string refusal = recorder::perf_event_refusal();
  print_check(refusal.empty() ? "ok" : "note", "sampler",
              refusal.empty() ? "perf_event_open works"
                              : refusal + "; CPU timers will sample, once a scheduler tick");
  const auto agents = recorder::agents();
  return std::count_if(agents.begin(), agents.end(), check_runtime) == std::ssize(agents) ? 0 : kBadInput;
}

}  // namespace jitscope::cli
