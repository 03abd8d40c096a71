#include "format/series_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <filesystem>

namespace jitscope::format {

namespace fs = std::filesystem;

std::string part_name(const std::string& output, std::string_view number) {
  const std::string extension = fs::path(output).extension();
  return fmt::format("{}.{}{}", output.substr(0, output.size() - extension.size()), number, extension);
}

uint64_t last_part_on_disk(const std::string& output) {
  const fs::path path(output);
  const size_t start = path.stem().string().size() + 1;
  uint64_t last = 0;
  std::error_code ignored;
  for (const auto& entry :
       fs::directory_iterator(path.has_parent_path() ? path.parent_path() : ".", ignored)) {
    const std::string name = entry.path().filename();
    if (name.size() <= start) continue;
    uint32_t number = 0;
    const char* end = std::from_chars(&name[start], name.data() + name.size(), number).ptr;
    if (name == part_name(path.filename(), {&name[start], end})) last = std::max<uint64_t>(last, number);
  }
  return last;
}

}  // namespace jitscope::format
