#include "launch/command.h"

#include <fmt/core.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstdlib>

#include "format/descriptor.h"

namespace jitscope::launch {
namespace {

constexpr int kNotExecutable = 126;
constexpr int kNotFound = 127;

}  // namespace

Command::Command(const std::vector<std::string>& arguments, const Environment& environment) {
  std::vector<char*> argv;
  argv.reserve(arguments.size() + 1);
  for (const std::string& argument : arguments) argv.push_back(const_cast<char*>(argument.c_str()));
  argv.push_back(nullptr);

  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw Error("cannot make a pipe: " + errno_text());
  const Descriptor from_child(ends[0]);
  Descriptor to_parent(ends[1]);

  sigset_t all;
  sigset_t original;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, &original);
  // If our parent ignores SIGCHLD, the program's status would be thrown away.
  const auto child_disposition = std::signal(SIGCHLD, SIG_DFL);
  pid_ = fork();
  if (pid_ == 0) {
    for (const auto& [name, value] : environment) setenv(name.c_str(), value.c_str(), 1);
    std::signal(SIGCHLD, child_disposition);
    sigprocmask(SIG_SETMASK, &original, nullptr);
    execvp(argv[0], argv.data());
    const int error = errno;
    write_all(to_parent.get(), {reinterpret_cast<const char*>(&error), sizeof error});
    _exit(kNotFound);
  }
  if (pid_ < 0) throw Error("cannot start a process: " + errno_text());

  to_parent.reset();
  int error = 0;
  if (read(from_child.get(), &error, sizeof error) <= 0) return;
  wait();
  const bool is_missing = error == ENOENT || error == ENOTDIR;
  throw LaunchError(
      fmt::format("cannot run {}: {}", arguments[0], is_missing ? "command not found" : errno_text(error)),
      is_missing ? kNotFound : kNotExecutable);
}

std::optional<int> Command::poll() {
  int status = 0;
  if (!status_ && waitpid(pid_, &status, WNOHANG) == pid_) status_ = status;
  return status_;
}

int Command::wait() {
  for (int status = 0; !status_;) {
    if (waitpid(pid_, &status, 0) == pid_) {
      status_ = status;
    } else if (errno != EINTR) {
      throw Error("cannot wait for the program: " + errno_text());
    }
  }
  return *status_;
}

int exit_status_of(int wait_status) {
  return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

}  // namespace jitscope::launch
