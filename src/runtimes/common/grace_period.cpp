#include "common/grace_period.h"

#include <unistd.h>

#include <cctype>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

#include "base/clock.h"

namespace jitscope::runtimes {
namespace {

std::string first_line_of(const std::filesystem::path& path) {
  std::string line;
  std::getline(std::ifstream(path), line);
  return line;
}

class WatchedThread {
 public:
  explicit WatchedThread(std::filesystem::path folder) : folder_(std::move(folder)) {}

  bool has_moved_on() {
    const std::string stat = first_line_of(folder_ / "stat");
    const size_t name_end = stat.rfind(") ");
    if (name_end == std::string::npos) return access(folder_.c_str(), F_OK) != 0;
    const char state = stat[name_end + 2];
    if (state == 'S' || state == 'Z' || state == 'X') return true;
    // A page fault has this state too, and no number of a system call.
    if (state == 'D' && std::isdigit(first_line_of(folder_ / "syscall")[0]) != 0) return true;
    return has_run();
  }

 private:
  // A virtual processor can be charged for time in which it stood still, so one step is not enough.
  bool has_run() {
    constexpr Nanos kStep = 50'000;
    constexpr int kSteps = 3;
    const Nanos used = now(cpu_clock_of(own_tid()));
    if (steps_ == 0 || used >= last_ + kStep) {
      last_ = used;
      ++steps_;
    }
    return steps_ > kSteps;
  }

  // /proc may belong to another pid namespace, and then has other numbers.
  pid_t own_tid() {
    if (tid_ != 0) return tid_;
    tid_ = static_cast<pid_t>(std::strtol(folder_.filename().c_str(), nullptr, 10));
    std::ifstream status(folder_ / "status");
    for (std::string line; std::getline(status, line);) {
      if (line.starts_with("NSpid:"))
        tid_ = static_cast<pid_t>(std::strtol(&line[line.find_last_of(" \t")], nullptr, 10));
    }
    return tid_;
  }

  std::filesystem::path folder_;
  pid_t tid_ = 0;
  Nanos last_ = 0;
  int steps_ = 0;
};

}  // namespace

bool wait_for_grace_period() {
  constexpr std::chrono::seconds kPatience(10);
  constexpr std::chrono::microseconds kPollInterval(100);
  std::error_code error;
  const std::filesystem::path self = std::filesystem::read_symlink("/proc/thread-self", error).filename();
  if (error) return false;
  std::vector<WatchedThread> threads;
  for (std::filesystem::directory_iterator task("/proc/self/task", error), end; !error && task != end;
       task.increment(error)) {
    if (task->path().filename() != self) threads.emplace_back(task->path());
  }
  if (error) return false;
  for (const auto deadline = std::chrono::steady_clock::now() + kPatience;;) {
    std::vector<WatchedThread> left;
    for (WatchedThread& thread : threads) {
      if (!thread.has_moved_on()) left.push_back(std::move(thread));
    }
    threads = std::move(left);
    if (threads.empty()) return true;
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(kPollInterval);
  }
}

}  // namespace jitscope::runtimes
