#pragma once

// Writes and parses the lines of a perf map, the text file in which `perf report` looks up generated code. It
// has no times, so it cannot say that code moved or that an address was reused.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace jitscope::perf_files {

// The name by which perf shows a function: on one line, and with its place if it has no name of its own.
std::string symbol_name(std::string_view name, std::string_view file, uint32_t line);

std::string perf_map_line(uint64_t start, uint64_t size, std::string_view symbol);

struct PerfMapEntry {
  uint64_t start = 0;
  uint64_t size = 0;
  std::string_view name;
};

// Nothing if the line is not a start, a size and a name.
std::optional<PerfMapEntry> parse_perf_map_line(std::string_view line);

}  // namespace jitscope::perf_files
