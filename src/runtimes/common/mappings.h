#pragma once

// Lists the process's memory mappings, from /proc/self/maps.

#include <cstdint>
#include <string>
#include <vector>

namespace jitscope::runtimes {

struct Mapping {
  uint64_t start = 0;
  uint64_t end = 0;
  uint64_t offset = 0;
  bool is_executable = false;
  std::string path;  // Empty unless it is of a file on disk.
  bool is_writable = false;
};

// In order of address; empty if /proc cannot be read.
std::vector<Mapping> read_mappings();

}  // namespace jitscope::runtimes
