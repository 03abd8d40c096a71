#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace jitscope::dart {

struct Mapping {
  uint64_t start = 0;
  uint64_t end = 0;
  uint64_t offset = 0;
  bool is_executable = false;
  std::string path;  // Empty unless it is of a file on disk.
};

// In order of address; empty if /proc cannot be read.
std::vector<Mapping> read_mappings();

}  // namespace jitscope::dart
