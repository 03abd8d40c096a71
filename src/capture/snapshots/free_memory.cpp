#include "capture/snapshots/free_memory.h"

#include <sys/resource.h>

#include <algorithm>
#include <optional>

#include "base/descriptor.h"
#include "base/proc_text.h"

namespace jitscope::capture {
namespace {

constexpr uint64_t kKilobyte = 1024;

// Nothing for "max", or without that file or label.
std::optional<uint64_t> read_number(const std::string& path, std::string_view label = {}) {
  return number_after(read_file(path).value_or(""), label);
}

uint64_t left_of(uint64_t limit, uint64_t used) { return limit - std::min(limit, used); }

uint64_t free_in_cgroups() {
  const std::string groups = '\n' + read_file("/proc/self/cgroup").value_or("");
  const size_t line = groups.find("\n0::");
  if (line == std::string::npos) return UINT64_MAX;
  uint64_t least = UINT64_MAX;
  for (std::string path = groups.substr(line + 4, groups.find('\n', line + 1) - line - 4);;
       path.erase(path.rfind('/'))) {
    const std::string folder = "/sys/fs/cgroup" + path + '/';
    // The rest of what it is charged with is cache.
    if (const auto limit = read_number(folder + "memory.max"))
      least = std::min(least, left_of(*limit, read_number(folder + "memory.stat", "anon ").value_or(0)));
    if (path.find('/') == std::string::npos) return least;
  }
}

}  // namespace

uint64_t free_memory() {
  uint64_t least = free_in_cgroups();
  if (const auto available = read_number("/proc/meminfo", "MemAvailable:"))
    least = std::min(least, (*available + read_number("/proc/meminfo", "SwapFree:").value_or(0)) * kKilobyte);
  for (const auto& [resource, label] : {std::pair(RLIMIT_AS, "VmSize:"), std::pair(RLIMIT_DATA, "VmData:")}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
      least = std::min(
          least, left_of(limit.rlim_cur, read_number("/proc/self/status", label).value_or(0) * kKilobyte));
  }
  return least;
}

}  // namespace jitscope::capture
