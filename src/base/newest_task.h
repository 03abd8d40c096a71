#pragma once

// A cheap way to notice that a thread or a process may have started: /proc/loadavg ends with the newest id.

#include <array>
#include <cstdlib>
#include <cstring>

#include "base/descriptor.h"

namespace jitscope {

inline Descriptor open_load_average() { return Descriptor(open("/proc/loadavg", O_RDONLY | O_CLOEXEC)); }

// Returns the id that the system assigned last, or 0. While it stays the same, no thread or process has
// started.
inline pid_t newest_task(const Descriptor& load_average) {
  std::array<char, 128> text{};
  const char* last = pread(load_average.get(), text.data(), text.size() - 1, 0) > 0
                         ? std::strrchr(text.data(), ' ')
                         : nullptr;
  return last != nullptr ? static_cast<pid_t>(std::strtol(last, nullptr, 10)) : 0;
}

}  // namespace jitscope
