#include "cli/common/output.h"

#include <fmt/core.h>

#include <cstdio>
#include <filesystem>

#include "base/error.h"
#include "cli/common/terminal.h"
#include "format/output_file.h"

namespace jitscope::cli {

bool is_standard_output(const std::string& path) { return path == "-" || path == "/dev/stdout"; }

void protect_inputs(std::span<const std::string> inputs, const std::string& output) {
  for (const std::string& input : inputs) {
    std::error_code ignored;
    if (!is_standard_output(output) && std::filesystem::equivalent(input, output, ignored))
      throw Error(fmt::format("{} is the recording itself; give -o another name", output));
  }
}

void write_output(const std::string& path, const std::function<void(const Write&)>& content) {
  if (is_standard_output(path))
    return content([](std::string_view bytes) { std::fwrite(bytes.data(), 1, bytes.size(), stdout); });
  format::OutputFile file(path);
  content([&](std::string_view bytes) { file.write(bytes); });
  file.close();
  file.publish(format::OutputFile::Earlier::replace);
  print_notice(fmt::format("wrote {} ({})", path, size_text(file.size())));
}

}  // namespace jitscope::cli
