#include "recorder/target/signal_forwarder.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <atomic>
#include <csignal>

#include "base/clock.h"

namespace jitscope::recorder {
namespace {

constexpr std::array kForwarded = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2};
constexpr int kAnswerTimeoutMs = 1000;

std::atomic<pid_t> target;
std::atomic<int> witness_socket = -1;
std::atomic<bool> interrupted;

// Otherwise `pkill jitscope` would hit the witness too, and look like a signal to the group.
void take_another_name() {
  constexpr std::string_view kName = "signal-witness";
  prctl(PR_SET_NAME, kName.data());
  const auto command_line = read_file("/proc/self/cmdline");
  if (!command_line || command_line->empty()) return;
  for (size_t i = 0; i + 1 < command_line->size(); ++i)
    program_invocation_name[i] = i < kName.size() ? kName[i] : '\0';
}

// Signals stay blocked here, so they remain pending until asked about.
[[noreturn]] void run_witness(int socket) {
  take_another_name();
  dup2(socket, 0);
  closefrom(1);
  for (char signal = 0; read(0, &signal, 1) == 1;) {
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, signal);
    // A supervisor may signal the processes of a group one by one.
    constexpr timespec kGrace = to_timespec(10 * kMillisecond);
    const char seen = sigtimedwait(&wanted, nullptr, &kGrace) == signal ? 1 : 0;
    if (write(0, &seen, 1) != 1) break;
  }
  _exit(0);
}

SIGNAL_SAFE bool witness_saw(int signal) {
  char byte = static_cast<char>(signal);
  pollfd answer{witness_socket, POLLIN, 0};
  return send(answer.fd, &byte, 1, MSG_NOSIGNAL) == 1 && poll(&answer, 1, kAnswerTimeoutMs) == 1 &&
         read(answer.fd, &byte, 1) == 1 && byte == 1;
}

// It forwards at once, even while the recorder is blocked on its output.
SIGNAL_SAFE void on_signal(int signal) {
  const int saved_errno = errno;
  if (signal == SIGINT || signal == SIGTERM || signal == SIGHUP) interrupted = true;
  const pid_t program = target;
  if (program > 0 && !witness_saw(signal)) kill(program, signal);
  errno = saved_errno;
}

}  // namespace

SignalForwarder::SignalForwarder(pid_t program) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0) {
    socket_ = Descriptor(ends[0]);
    const Descriptor other(ends[1]);
    witness_ = fork();
    if (witness_ == 0) run_witness(other.get());
    witness_socket = socket_.get();
  }
  target = program;

  struct sigaction action {};
  action.sa_handler = on_signal;
  action.sa_flags = SA_RESTART;
  sigfillset(&action.sa_mask);
  for (const int signal : kForwarded) sigaction(signal, &action, nullptr);
  // A failed write must be an error that we can report.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
}

SignalForwarder::~SignalForwarder() {
  stop();
  witness_socket = -1;
  if (witness_ > 0 && kill(witness_, SIGKILL) == 0) waitpid(witness_, nullptr, 0);
}

void SignalForwarder::stop() { target = 0; }

bool SignalForwarder::was_interrupted() { return interrupted; }

}  // namespace jitscope::recorder
