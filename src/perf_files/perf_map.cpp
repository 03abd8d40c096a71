#include "perf_files/perf_map.h"

#include <algorithm>
#include <array>
#include <cinttypes>
#include <cstdio>

namespace jitscope::perf_files {

std::string symbol_name(std::string_view name, std::string_view file, uint32_t line) {
  std::string symbol(name.empty() ? "[unknown]" : name);
  if (name.starts_with('(') && !file.empty()) {
    symbol.append(" ").append(file.substr(file.rfind('/') + 1)).append(":").append(std::to_string(line));
  }
  const auto is_control = [](unsigned char letter) { return letter < ' ' || letter == 0x7f; };
  std::replace_if(symbol.begin(), symbol.end(), is_control, '?');
  return symbol;
}

std::string perf_map_line(uint64_t start, uint64_t size, std::string_view symbol) {
  std::array<char, 40> range{};
  std::snprintf(range.data(), range.size(), "%" PRIx64 " %" PRIx64 " ", start, size);
  // perf ignores a name of fewer than three bytes.
  const size_t padding = 3 - std::min<size_t>(symbol.size(), 3);
  return std::string(range.data()).append(symbol).append(padding, ' ').append("\n");
}

}  // namespace jitscope::perf_files
