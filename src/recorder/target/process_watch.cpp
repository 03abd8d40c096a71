#include "recorder/target/process_watch.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include <array>
#include <csignal>
#include <cstdint>
#include <cstdlib>

#include "base/proc_text.h"

namespace jitscope::recorder {
namespace {

// struct pidfd_info, which Debian 12's headers lack.
struct PidInfo {
  uint64_t mask;
  uint64_t cgroup;
  std::array<uint32_t, 11> ids;
  int32_t exit_code;
};
constexpr uint64_t kHasExitCode = 1U << 3;
constexpr unsigned long kGetInfo = _IOWR(0xff, 11, PidInfo);

std::optional<int> status_of_zombie(pid_t pid) {
  const std::string text = read_file(fmt::format("/proc/{}/stat", pid)).value_or("");
  const ProcStat stat(text);
  if (!stat.is_zombie()) return std::nullopt;
  // Another user's process shows 0, whatever its status.
  const auto status = static_cast<int>(stat.number(ProcStat::Field::exit_code).value_or(0));
  return status != 0 || kill(pid, 0) == 0 ? std::optional(status) : std::nullopt;
}

}  // namespace

ProcessWatch::ProcessWatch(pid_t pid)
    : pid_(pid), handle_(static_cast<int>(syscall(SYS_pidfd_open, pid, 0))) {}

bool ProcessWatch::has_ended() const {
  pollfd watch{handle_.get(), POLLIN, 0};
  if (handle_) return poll(&watch, 1, 0) > 0;
  return (kill(pid_, 0) != 0 && errno == ESRCH) || status_of_zombie(pid_);
}

std::optional<int> ProcessWatch::wait_status() const {
  if (const auto status = status_of_zombie(pid_)) return status;
  PidInfo info{.mask = kHasExitCode};
  if (ioctl(handle_.get(), kGetInfo, &info) == 0 && (info.mask & kHasExitCode) != 0) return info.exit_code;
  return std::nullopt;
}

}  // namespace jitscope::recorder
