#include <fmt/core.h>

#include <algorithm>

#include "analysis/exact_lifetimes/exact_lifetimes.h"
#include "base/error.h"
#include "cli/common/output.h"
#include "cli/common/sharing.h"
#include "cli/common/terminal.h"
#include "interop/output/exporters.h"

namespace jitscope::cli {

namespace {

void write_export(const std::string& path, const char* how_to_view,
                  const std::function<void(const Write&)>& content) {
  write_output(path, content);
  if (!is_standard_output(path))
    print_notice("next: " + fmt::format(fmt::runtime(how_to_view), command_text({path})));
}

}  // namespace

int run_export(const ReportOptions& report, const ExportOptions& options) {
  protect_inputs(report.files, options.output);
  if (options.format == kHeapSnapshotFormat) {
    const OpenHeap heap = for_sharing(open_heap(report), report);
    if (!report.include_sensitive && !is_standard_output(options.output))
      print_notice(
          "the contents of strings and the keys of dictionaries are left out; --include-sensitive adds them");
    write_export(options.output, "load {} in the Memory panel of Chrome's DevTools",
                 [&](const Write& write) { interop::export_v8_heap(heap.graph, write); });
    return 0;
  }
  if (options.format == kHeapTraceFormat) {
    analysis::LifeList list(report.selection);
    const analysis::Profile profile = for_sharing(open_profile(report, {{.lives = &list}}), report);
    if (profile.traces.empty()) {
      throw Error(report.name() +
                  " has no heap trace; record one with `jitscope record --exact-lifetimes -- COMMAND`");
    }
    write_output(options.output,
                 [&](const Write& write) { interop::export_heap_trace(profile, list.take(profile), write); });
    return 0;
  }

  const auto exporters = interop::exporters();
  const auto exporter = std::find_if(exporters.begin(), exporters.end(), [&](const interop::Exporter& known) {
    return known.name == options.format;
  });
  if (exporter == exporters.end()) throw Error("there is no format " + options.format);
  const interop::ReadOptions wishes{
      .parts = exporter->needs, .prefers_time = true, .wants_code = exporter->needs.code_history};
  const interop::Export result = exporter->write(for_sharing(open_profile(report, wishes), report));
  if (!result.warning.empty()) print_warning(result.warning);
  write_export(options.output, exporter->how_to_view, [&](const Write& write) { write(result.content); });
  return 0;
}

}  // namespace jitscope::cli
