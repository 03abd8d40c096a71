#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>

#include "cli/report.h"
#include "cli/terminal.h"
#include "format/error.h"
#include "interop/exporters.h"
#include "launch/output_file.h"

namespace jitscope::cli {

int run_export(const ReportOptions& report, const ExportOptions& options) {
  const auto exporters = interop::exporters();
  const auto exporter = std::find_if(exporters.begin(), exporters.end(), [&](const interop::Exporter& known) {
    return known.name == options.format;
  });
  if (exporter == exporters.end()) throw Error("there is no format " + options.format);
  std::error_code ignored;
  if (std::filesystem::equivalent(report.file, options.output, ignored)) {
    throw Error(fmt::format("{} is the recording itself; give -o another name", options.output));
  }

  const auto [content, warning] = exporter->write(open_profile(report, exporter->needs));
  if (!warning.empty()) print_warning(warning);
  if (options.output == "-" || options.output == "/dev/stdout") {
    std::fwrite(content.data(), 1, content.size(), stdout);
    return 0;
  }
  launch::OutputFile file(options.output);
  file.write(content);
  file.close();
  file.publish(launch::OutputFile::Earlier::replace);
  print_notice(fmt::format("wrote {} ({})", options.output, size_text(content.size())));
  print_notice("next: " + fmt::format(fmt::runtime(exporter->how_to_view), command_text({options.output})));
  return 0;
}

}  // namespace jitscope::cli
