#include "recorder/control.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/random.h>

#include <csignal>
#include <cstdlib>

#include "base/error.h"
#include "base/proc_text.h"
#include "injection/environment.h"

namespace jitscope::recorder {
namespace {

constexpr int kAnswerTimeoutMs = 30'000;
constexpr size_t kRandomDigits = 16;

std::string socket_prefix(pid_t recorder) { return fmt::format("jitscope/{}/", recorder); }

std::string random_hex() {
  uint64_t value = 0;
  if (getrandom(&value, sizeof value, 0) != sizeof value)
    throw Error("cannot get random bytes: " + errno_text());
  return fmt::format("{:0{}x}", value, kRandomDigits);
}

pid_t parent_of(pid_t pid) {
  const std::string status = read_file(fmt::format("/proc/{}/status", pid)).value_or("");
  return static_cast<pid_t>(number_after(status, "\nPPid:").value_or(0));
}

// Anyone can listen on any name, so the peer must be the process that the name claims.
Descriptor connect_to_recorder(pid_t pid, const std::string& sockets) {
  const std::string prefix = '@' + socket_prefix(pid);
  for (size_t at = sockets.find(prefix); at != std::string::npos; at = sockets.find(prefix, at + 1)) {
    Descriptor socket = capture::connect_to(sockets.substr(at + 1, sockets.find('\n', at) - at - 1));
    const auto peer = peer_of(socket);
    if (peer && peer->pid == pid) return socket;
  }
  return {};
}

// A daemon has left its parent, but /proc still shows the session that it started with.
pid_t recorder_in_environment(pid_t pid) {
  const std::string environment = '\0' + read_file(fmt::format("/proc/{}/environ", pid)).value_or("");
  const std::string variable = fmt::format("{}{}=jitscope/", '\0', JITSCOPE_SESSION_VARIABLE);
  const size_t at = environment.find(variable);
  return at == std::string::npos
             ? 0
             : static_cast<pid_t>(std::strtol(&environment[at + variable.size()], nullptr, 10));
}

std::string socket_suffix(pid_t attached) { return fmt::format("/attached/{}", attached); }

// Anyone can claim to be attached, so only our own user and root are believed.
Descriptor connect_to_attached_recorder(pid_t pid, const std::string& sockets) {
  const std::string suffix = socket_suffix(pid) + '\n';
  for (size_t end = sockets.find(suffix); end != std::string::npos; end = sockets.find(suffix, end + 1)) {
    const size_t start = sockets.rfind('@', end) + 1;
    Descriptor socket = capture::connect_to(sockets.substr(start, end + suffix.size() - 1 - start));
    const auto peer = peer_of(socket);
    if (peer && (peer->uid == geteuid() || peer->uid == 0)) return socket;
  }
  return {};
}

Descriptor find_recorder(pid_t pid) {
  const std::string sockets = read_file("/proc/net/unix").value_or("");
  Descriptor socket = connect_to_attached_recorder(pid, sockets);
  for (pid_t ancestor = pid; ancestor > 0 && !socket; ancestor = parent_of(ancestor)) {
    socket = connect_to_recorder(ancestor, sockets);
  }
  return socket ? std::move(socket) : connect_to_recorder(recorder_in_environment(pid), sockets);
}

}  // namespace

capture::SessionVariable make_session(pid_t attached) {
  return {socket_prefix(getpid()) + random_hex() + (attached != 0 ? socket_suffix(attached) : ""),
          {.token = random_hex() + random_hex()}};
}

bool is_being_recorded(pid_t pid) { return static_cast<bool>(find_recorder(pid)); }

std::optional<ucred> peer_of(const Descriptor& socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 ? std::optional(peer)
                                                                              : std::nullopt;
}

std::string control_recording(pid_t pid, capture::Request::Action action) {
  if (kill(pid, 0) != 0 && errno == ESRCH) throw Error(fmt::format("there is no process {}", pid));
  const Descriptor socket = find_recorder(pid);
  if (!socket) {
    throw Error(
        fmt::format("process {} is not being recorded, or its recording has ended; start it with `jitscope "
                    "record`",
                    pid));
  }
  pollfd answer{socket.get(), POLLIN, 0};
  const int timeout_ms = action == capture::Request::Action::snapshot ? -1 : kAnswerTimeoutMs;
  const bool answered =
      capture::send_message(
          socket, capture::Request{.action = action, .process = {.pid = static_cast<uint32_t>(pid)}}) &&
      poll(&answer, 1, timeout_ms) > 0;
  const auto reply = answered ? capture::receive_message<capture::Reply>(socket) : std::nullopt;
  if (!reply) throw Error(fmt::format("the recorder of process {} did not answer", pid));
  if (!reply->ok) throw Error(reply->message);
  return reply->message;
}

}  // namespace jitscope::recorder
