#include "recorder/target/attached_process.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include "base/clock.h"
#include "base/error.h"
#include "capture/transport/invitation.h"
#include "recorder/control.h"
#include "recorder/target/attach/injector.h"
#include "recorder/target/attach/obstacles.h"
#include "recorder/target/attach/task_status.h"

namespace jitscope::recorder {
namespace {

constexpr Nanos kLoaderTimeout = 2 * kSecond;
constexpr int kAcceptTimeoutMs = 10'000;

// The process may not see our files. It gets a sealed copy, since it could open a descriptor of the file
// itself again, for writing.
Descriptor sealed_copy_of(const std::filesystem::path& file) {
  constexpr std::string_view kKernelsPart = "/memfd:";
  const std::string name =
      std::string(capture::kSentLibraryPath.substr(kKernelsPart.size())) + file.filename().string();
  const auto content = read_file(file);
  Descriptor copy(content ? memfd_create(name.c_str(), MFD_CLOEXEC | MFD_ALLOW_SEALING) : -1);
  if (!copy || !write_all(copy.get(), *content) ||
      fcntl(copy.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_WRITE | F_SEAL_SEAL) != 0) {
    throw Error(fmt::format("cannot copy {}: {}", file.string(), errno_text()));
  }
  return copy;
}

std::string await_answer(const Descriptor& socket) {
  pollfd answer{socket.get(), POLLIN, 0};
  if (poll(&answer, 1, kAcceptTimeoutMs) <= 0)
    return "it did not load our library in time: one of its threads may be holding the dynamic loader's lock";
  // A socket that is closed with messages unread reports that once, before what it has sent.
  auto text = capture::receive_bytes(socket, nullptr);
  if (!text && errno == ECONNRESET) text = capture::receive_bytes(socket, nullptr);
  return text.value_or("it has ended, or has no free file descriptor");
}

[[noreturn]] void refuse(pid_t pid, std::string_view reason) {
  throw Error(fmt::format("cannot attach to process {}: {}", pid, reason));
}

// Empty if the process has no engine that we know of.
std::string why_no_agent(const ProcessImage& image) {
  for (const Agent& agent : agents()) {
    if (image.definer_of(agent.engine.symbol) == nullptr) continue;
    if (agent.engine.refusal != nullptr) return agent.engine.refusal;
    return std::string("jitscope does not know this version of ") + agent.runtime;
  }
  return {};
}

}  // namespace

const Agent* agent_for(const ProcessImage& image) {
  for (const Agent& agent : agents()) {
    if (agent.engine.refusal != nullptr) continue;
    const bool has_library =
        agent.engine.library == nullptr || image.object_named(agent.engine.library) != nullptr;
    if (has_library && image.definer_of(agent.engine.symbol) != nullptr) return &agent;
  }
  return nullptr;
}

AttachedProcess::AttachedProcess(pid_t pid, bool trust_seccomp)
    : pid_(pid), trust_seccomp_(trust_seccomp), watch_(pid) {
  if (const Obstacle obstacle = obstacle_in_state(pid)) refuse(pid, obstacle.reason);
  for (const Nanos deadline = now() + kLoaderTimeout; image_.emplace(pid).is_loading() && now() < deadline;)
    nap(kMillisecond);
  if (const Obstacle obstacle = obstacle_in_image(*image_)) refuse(pid, obstacle.reason);
  if (is_being_recorded(pid)) refuse(pid, "it is being recorded already");
  agent_ = agent_for(*image_);
}

std::vector<std::string> AttachedProcess::command_line() const { return command_of(pid_); }

void AttachedProcess::start(const capture::SessionVariable& session) {
  // A failed write must be an error that we can report.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    files_.emplace(pid_);
    hand_over(session);
  } catch (const Error& error) {
    refuse(pid_, error.what());
  }
  interruption_.emplace();
}

void AttachedProcess::hand_over(const capture::SessionVariable& session) {
  const Descriptor library = sealed_copy_of(library_file());
  capture::Invitation invitation{JITSCOPE_VERSION, session.to_string({})};
  Descriptor agent_file;
  if (agent_ != nullptr) {
    invitation.agent = agent_->runtime;
    if (agent_->engine.library != nullptr)
      invitation.engine = image_->object_named(agent_->engine.library)->name;
    const std::filesystem::path file = agent_folder() / agent_->file;
    if (agent_->headers == nullptr || access(file.c_str(), F_OK) == 0) agent_file = sealed_copy_of(file);
  } else {
    invitation.refusal = why_no_agent(*image_);
  }
  // The process's own pair may have leaked into a child, which would hide our death from it.
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, ends.data()) != 0)
    throw Error("cannot make a socket: " + errno_text());
  visit_.socket = Descriptor(ends[0]);
  const Descriptor its_end(ends[1]);

  const InjectedThread thread = inject_thread(*image_, watch_.fd(), trust_seccomp_);
  visit_.may_use_perf_events = thread.may_use_perf_events;
  fcntl(thread.socket.get(), F_SETFL, O_NONBLOCK);
  // If one of these fails, the thread has hung up, and its answer says why.
  capture::send_bytes(thread.socket, "L", &library);
  capture::send_message(thread.socket, invitation, &its_end);
  capture::send_bytes(thread.socket, "A", agent_file ? &agent_file : nullptr);
  if (const std::string answer = await_answer(thread.socket); answer != capture::kAccepted)
    throw Error(answer);
}

std::string AttachedProcess::why_nothing_joined() const {
  return "the process ended first, or could not make its buffer; a smaller --buffer may help";
}

}  // namespace jitscope::recorder
