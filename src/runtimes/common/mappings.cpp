#include "common/mappings.h"

#include <array>
#include <cinttypes>
#include <climits>
#include <cstdio>
#include <memory>
#include <string_view>

namespace jitscope::runtimes {

std::vector<Mapping> read_mappings() {
  std::vector<Mapping> mappings;
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen("/proc/self/maps", "re"), std::fclose);
  std::array<char, PATH_MAX + 128> line{};
  while (file && std::fgets(line.data(), line.size(), file.get()) != nullptr) {
    Mapping mapping;
    std::array<char, 5> access{};
    int path_start = 0;
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the kernel's numbers cannot overflow
    if (std::sscanf(line.data(), "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %*s %n", &mapping.start,
                    &mapping.end, access.data(), &mapping.offset, &path_start) != 4) {
      continue;
    }
    mapping.is_writable = access[1] == 'w';
    mapping.is_executable = access[2] == 'x';
    std::string_view path = &line[path_start];
    if (path.ends_with('\n')) path.remove_suffix(1);
    if (path.starts_with('/') && !path.starts_with("/memfd:")) mapping.path = path;
    mappings.push_back(std::move(mapping));
  }
  return mappings;
}

}  // namespace jitscope::runtimes
