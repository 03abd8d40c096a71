// Puts a profile's data and the viewer into one page.

#include <fmt/core.h>
#include <spawn.h>
#include <unistd.h>

#include <filesystem>

#include "analysis/model/health.h"
#include "analysis/objects/native_blocks.h"
#include "base/agent_folder.h"
#include "base/error.h"
#include "cli/common/output.h"
#include "cli/common/sharing.h"
#include "cli/common/terminal.h"
#include "cli/page/objects.h"
#include "cli/page/sections.h"
#include "interop/io/gzip.h"
#include "symbols/base64.h"

namespace jitscope::cli {
namespace {

using namespace analysis;
namespace fs = std::filesystem;

// The policy makes sure that the page asks no server for anything. Names from the program are all in the
// data, which is in base 64, so none can end an element.
constexpr std::string_view kPage = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>jitscope</title>
<style>{}</style>
<body>
<noscript>This page needs JavaScript.</noscript>
<script type="application/gzip" id="data">{}</script>
<script>{}</script>
</html>
)";

std::string read_part(const char* name) {
  const std::string path = agent_folder() / name;
  auto content = read_file(path);
  if (!content)
    throw Error(fmt::format("cannot read {}: {}; a build without esbuild has no viewer, so run scripts/build",
                            path, errno_text()));
  return std::move(*content);
}

void write_data(PageWriter& json, const ReportOptions& report, const ViewOptions& options) {
  Inputs inputs = open_inputs(report);
  const bool is_snapshot = inputs.size() == 1 && inputs[0].kind() == InputFile::Kind::heap_snapshot;
  PageObjects objects(report.selection);
  Profile profile = is_snapshot
                        ? Profile{.session = {.command = {report.name()}},
                                  .file = {.ended = true},
                                  .imported_from = "heap snapshot",
                                  .has_times = false}
                        : load_inputs(inputs, report,
                                      {.parts = {.allocations = true, .lives = &objects, .native = true},
                                       .prefers_time = true});
  profile.warnings = all_warnings(profile);
  if (is_snapshot) write_heap(json, open_heap(inputs, report), report);
  if (!is_snapshot && (!profile.snapshots.empty() || report.snapshot)) {
    try {
      write_heap(json, open_snapshot(inputs, profile, report), report);
    } catch (const Error& error) {
      if (report.snapshot) throw;
      print_warning(profile.warnings.emplace_back(error.what()));
    }
  }
  EventLoops loops = find_stalls(profile);
  narrow_stalls(loops, profile, narrow(profile, report.selection));
  profile = for_sharing(std::move(profile), report);

  PageNames names(profile);
  json.field("redacted", !report.include_sensitive);
  json.values("warnings", profile.warnings);
  write_identity(json, profile);
  write_samples(json, profile, names);
  write_events(json, profile, names);
  write_loops(json, loops, names);
  write_calls(json, profile, names);
  write_resident_sizes(json, profile);
  SetAside blocks = set_native_aside(profile);
  objects.write(json, profile, names);
  exchange(profile, blocks);
  json.object("native", [&] { PageObjects(report.selection).write(json, profile, names); });
  names.write(json, !options.no_source);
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
  const std::string style = read_part("viewer.css");
  const std::string script = read_part("viewer.js");
  PageWriter json;
  json.object([&] { write_data(json, report, options); });
  write_output(output, [&](const Write& write) {
    write(fmt::format(kPage, style, symbols::base64_encode(interop::gzip(json.take_bytes())), script));
  });
  if (!is_standard_output(output) && (options.no_open || !open_in_browser(output)))
    print_notice("next: open it in a browser; it needs no other file");
  return 0;
}

}  // namespace jitscope::cli
