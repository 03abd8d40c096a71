#include "recorder/target/command.h"

#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>

#include <array>
#include <csignal>

#include "base/descriptor.h"

namespace jitscope::recorder {
namespace {

constexpr int kNotExecutable = 126;
constexpr int kNotFound = 127;

}  // namespace

Command::Command(const std::vector<std::string>& arguments, const Injection& injection) {
  std::vector<char*> argv;
  argv.reserve(arguments.size() + 1);
  for (const std::string& argument : arguments) argv.push_back(const_cast<char*>(argument.c_str()));
  argv.push_back(nullptr);
  std::vector<char*> room(injected_size(environ, injection) / sizeof(char*) + 1);
  char** environment = inject(environ, injection, static_cast<void*>(room.data()));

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
    std::signal(SIGCHLD, child_disposition);
    sigprocmask(SIG_SETMASK, &original, nullptr);
    execvpe(argv[0], argv.data(), environment);
    const int error = errno;
    write_all(to_parent.get(), {reinterpret_cast<const char*>(&error), sizeof error});
    _exit(kNotFound);
  }
  if (pid_ < 0) throw Error("cannot start a process: " + errno_text());

  to_parent.reset();
  int error = 0;
  if (read(from_child.get(), &error, sizeof error) <= 0) return;
  wait();
  sigprocmask(SIG_SETMASK, &original, nullptr);  // `doctor` goes on to run other programs.
  const bool is_missing = error == ENOENT || error == ENOTDIR;
  throw LaunchError(
      fmt::format("cannot run {}: {}", arguments[0], is_missing ? "command not found" : errno_text(error)),
      is_missing ? kNotFound : kNotExecutable);
}

bool Command::reap(int options) {
  int status = 0;
  rusage usage{};
  const pid_t ended = wait4(pid_, &status, options, &usage);
  if (ended != pid_) return ended == 0;
  status_ = status;
  timeval cpu{};
  timeradd(&usage.ru_utime, &usage.ru_stime, &cpu);
  cpu_time_ = (cpu.tv_sec * Nanos{1'000'000} + cpu.tv_usec) * 1000;
  return true;
}

std::optional<int> Command::poll() {
  if (!status_) reap(WNOHANG);
  return status_;
}

int Command::wait() {
  while (!status_) {
    if (!reap(0) && errno != EINTR) throw Error("cannot wait for the program: " + errno_text());
  }
  return *status_;
}

int exit_status_of(int wait_status) {
  return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

}  // namespace jitscope::recorder
