// `jitscope view`: chooses the name of the page, and opens it.

#include <spawn.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "cli/common/output.h"
#include "cli/common/terminal.h"
#include "cli/page/page.h"

namespace jitscope::cli {
namespace {

using namespace analysis;
namespace fs = std::filesystem;

// Profiles are read as one run. Heap snapshots cannot be added up, so each is a run of its own.
std::vector<DiffSide> runs_of(const ReportOptions& report) {
  Inputs inputs = open_inputs(report);
  const bool are_snapshots = std::ranges::all_of(
      inputs, [](const InputFile& file) { return file.kind() == InputFile::Kind::heap_snapshot; });
  std::vector<DiffSide> runs(are_snapshots ? inputs.size() : 1);
  for (DiffSide& run : runs) run.report = report;
  for (size_t i = 0; i < inputs.size(); ++i) {
    runs[are_snapshots ? i : 0].inputs.push_back(std::move(inputs[i]));
    if (are_snapshots) runs[i].report.files = {report.files[i]};
  }
  return runs;
}

// Returns false where there is no browser. It does not wait for one.
bool open_in_browser(const std::string& page) {
  const auto setting = [](const char* name) {
    const char* value = std::getenv(name);
    return std::string(value != nullptr ? value : "");
  };
  const std::string browser = setting("BROWSER");
  if (browser.empty() && setting("DISPLAY").empty() && setting("WAYLAND_DISPLAY").empty()) return false;
  const std::string program = browser.empty() ? "xdg-open" : browser.substr(0, browser.find(':'));
  const std::string path = fs::absolute(page);
  const std::array<const char*, 3> words = {program.c_str(), path.c_str(), nullptr};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int fd = 0; fd <= STDERR_FILENO; ++fd)
    posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, words[0], &actions, nullptr, const_cast<char* const*>(words.data()), environ);
  posix_spawn_file_actions_destroy(&actions);
  return error == 0;
}

}  // namespace

int run_view(const ReportOptions& report, const ViewOptions& options) {
  std::error_code ignored;
  const fs::path first = fs::is_regular_file(report.files[0], ignored) ? report.files[0] : kDefaultFile;
  const std::string output =
      !options.output.empty() ? options.output : first.filename().replace_extension(".html").string();
  protect_inputs(report.files, output);
  // A name that the user did not choose may be that of a page of their own.
  if (options.output.empty() && fs::exists(output, ignored) &&
      read_file(output).value_or("").find("<title>jitscope</title>") == std::string::npos)
    throw Error(output + " exists, and is not a page of jitscope's; choose a name with -o");
  std::vector<DiffSide> runs = runs_of(report);
  write_page(runs, {.output = output,
                    .with_source = !options.no_source,
                    .old_runs = runs.size() - 1,
                    .compared = runs.size() > 1 ? DiffKind::heap : DiffKind::any,
                    .prints_warnings = true});
  if (!is_standard_output(output) && (options.no_open || !open_in_browser(output)))
    print_notice("next: open it in a browser; it needs no other file");
  return 0;
}

}  // namespace jitscope::cli
