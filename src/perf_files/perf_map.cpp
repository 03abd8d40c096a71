#include "perf_files/perf_map.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cinttypes>
#include <cstdio>

namespace jitscope::perf_files {
namespace {

constexpr std::string_view kSpace = " \t\r";

void skip_space(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
}

bool take_hexadecimal(std::string_view& text, uint64_t& value) {
  if (text.starts_with("0x") || text.starts_with("0X")) text.remove_prefix(2);
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, 16);
  text.remove_prefix(end - text.data());
  if (error != std::errc() || text.find_first_of(kSpace) != 0) return false;
  skip_space(text);
  return true;
}

}  // namespace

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

std::optional<PerfMapEntry> parse_perf_map_line(std::string_view line) {
  PerfMapEntry entry;
  skip_space(line);
  if (!take_hexadecimal(line, entry.start) || !take_hexadecimal(line, entry.size) || line.empty() ||
      entry.start + entry.size < entry.start) {
    return std::nullopt;
  }
  entry.name = line.substr(0, line.find_last_not_of(kSpace) + 1);
  return entry;
}

}  // namespace jitscope::perf_files
