#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>

#include "analysis/merlin/exact_lifetimes.h"
#include "cli/heap_input.h"
#include "cli/report.h"
#include "cli/terminal.h"
#include "format/error.h"
#include "interop/exporters.h"
#include "launch/output_file.h"

namespace jitscope::cli {

namespace {

using Write = std::function<void(std::string_view)>;

void write_output(const std::string& path, const char* how_to_view,
                  const std::function<void(const Write&)>& content) {
  if (path == "-" || path == "/dev/stdout")
    return content([](std::string_view bytes) { std::fwrite(bytes.data(), 1, bytes.size(), stdout); });
  launch::OutputFile file(path);
  content([&](std::string_view bytes) { file.write(bytes); });
  file.close();
  file.publish(launch::OutputFile::Earlier::replace);
  print_notice(fmt::format("wrote {} ({})", path, size_text(file.size())));
  if (how_to_view != nullptr)
    print_notice("next: " + fmt::format(fmt::runtime(how_to_view), command_text({path})));
}

}  // namespace

int run_export(const ReportOptions& report, const ExportOptions& options) {
  std::error_code ignored;
  if (std::filesystem::equivalent(report.file, options.output, ignored)) {
    throw Error(fmt::format("{} is the recording itself; give -o another name", options.output));
  }
  if (options.format == kHeapSnapshotFormat) {
    const OpenHeap heap = open_heap(report);
    write_output(options.output, "load {} in the Memory panel of Chrome's DevTools",
                 [&](const Write& write) { interop::export_v8_heap(heap.graph, write); });
    return 0;
  }
  if (options.format == kHeapTraceFormat) {
    analysis::LifeList list(report.selection);
    const analysis::Profile profile = open_profile(report, {.lives = &list});
    if (profile.traces.empty()) {
      throw Error(report.file +
                  " has no heap trace; record one with `jitscope record --exact-lifetimes -- COMMAND`");
    }
    write_output(options.output, nullptr,
                 [&](const Write& write) { interop::export_heap_trace(profile, list.take(profile), write); });
    return 0;
  }

  const auto exporters = interop::exporters();
  const auto exporter = std::find_if(exporters.begin(), exporters.end(), [&](const interop::Exporter& known) {
    return known.name == options.format;
  });
  if (exporter == exporters.end()) throw Error("there is no format " + options.format);
  const interop::Export result = exporter->write(open_profile(report, exporter->needs));
  if (!result.warning.empty()) print_warning(result.warning);
  write_output(options.output, exporter->how_to_view, [&](const Write& write) { write(result.content); });
  return 0;
}

}  // namespace jitscope::cli
