// The process's side of `jitscope record --pid`. One thread runs a whole visit of a recorder: it loads the
// agent, joins the recording, waits for its end, and undoes what it can. The libraries stay loaded, since a
// thread of the program may be inside them at any time.

#include <dlfcn.h>
#include <poll.h>
#include <semaphore.h>

#include "capture/api/api.h"
#include "capture/api/process.h"
#include "capture/sampling/sample_signal.h"
#include "capture/session/active_emitter.h"
#include "capture/session/threads.h"
#include "capture/transport/invitation.h"

namespace jitscope::api {
namespace {

using namespace capture;

constexpr int kMessageTimeoutMs = 5000;
constexpr Nanos kHandOverTimeout = 3 * kSecond;

struct LateAgent {
  void (*attach)() = nullptr;
  void (*detach)() = nullptr;
};

constinit std::atomic<pid_t> visited_process = 0;  // A forked child finds its parent here.
constinit LateAgent late_agent;

// The right to run a visit. The last one may be slow to notice that its recorder has died.
class Turn {
 public:
  Turn() {
    for (const Nanos deadline = now() + kHandOverTimeout; now() < deadline; nap(2 * kMillisecond)) {
      is_held_ = visited_process.exchange(getpid()) != getpid();
      if (is_held_) return;
      if (const ActiveEmitter emitter; emitter) emitter->state().control_bell.ring();
    }
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() {
    if (is_held_) visited_process = 0;
  }

  explicit operator bool() const { return is_held_; }

 private:
  bool is_held_ = false;
};

std::optional<std::string> await_message(const Descriptor& socket, Descriptor& attachment) {
  pollfd watch{socket.get(), POLLIN, 0};
  int ready = 0;
  while ((ready = poll(&watch, 1, kMessageTimeoutMs)) < 0 && errno == EINTR) continue;
  return ready > 0 ? receive_bytes(socket, &attachment) : std::nullopt;
}

// Returns why the agent cannot be used, or "".
std::string load_late_agent(const Invitation& invitation, Descriptor file) {
  if (!invitation.refusal.empty()) return invitation.refusal;
  if (invitation.agent.empty() || late_agent.attach != nullptr) return {};
  if (!file) return "this jitscope was built without " + invitation.agent;
  if (!invitation.engine.empty()) dlopen(invitation.engine.c_str(), RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
  // The loader would take a library of the same name for this one, so the name has our thread's id in it.
  const std::string path =
      "/proc/self/task/" + std::to_string(gettid()) + "/fd/" + std::to_string(file.get());
  void* agent = dlopen(path.c_str(), RTLD_NOW);
  if (agent == nullptr) return "the agent for " + invitation.agent + " does not load (" + dlerror() + ")";
  const auto find = [&](const char* name) { return reinterpret_cast<void (*)()>(dlsym(agent, name)); };
  const LateAgent found{find("jitscope_agent_attach"), find("jitscope_agent_detach")};
  if (found.attach == nullptr || found.detach == nullptr)
    return "the agent for " + invitation.agent + " cannot start in a running program";
  late_agent = found;
  return {};
}

void record_until_end(const std::string& agent_failure, sem_t& ended) {
  if (late_agent.attach != nullptr) late_agent.attach();
  if (recorders_emitter() == nullptr) attach(std::string(format::kNoRuntime).c_str(), "");
  if (Emitter* emitter = recorders_emitter()) {
    resume_snapshots();
    if (!agent_failure.empty())
      warn_unrecorded((agent_failure + ", so only its native code is named").c_str(),
                      JITSCOPE_UNRECORDED_EVENTS);
    emitter->state().is_preparing = 0;
    while (sem_wait(&ended) != 0) continue;
    if (emitter->state().exited != 0) return;
    await_end_of_snapshots();
  }
  if (late_agent.detach != nullptr) late_agent.detach();
  release_sample_signal_if_quiet();
  leave_recorder();
}

// Returns why the process cannot be recorded, or "". Closes `socket` once it has accepted.
std::string run_visit(Descriptor& socket) {
  Descriptor recording;
  Descriptor agent_file;
  Invitation invitation;
  const auto message = await_message(socket, recording);
  const bool is_whole =
      message && format::decode_record(*message, invitation) && await_message(socket, agent_file).has_value();
  if (message && (invitation.release != JITSCOPE_VERSION || has_other_release()))
    return "it holds another release of jitscope, which stays loaded until it restarts";
  const auto session = SessionVariable::parse(invitation.session);
  if (!is_whole || !session || !recording) return "it has no free file descriptor, or got a damaged message";

  const Turn turn;
  if (!turn) return "another jitscope is attached to it, or its runtime has not finished the last detach";
  const std::string agent_failure = load_late_agent(invitation, std::move(agent_file));
  static sem_t ended;
  sem_init(&ended, 0, 0);
  if (!invite(session->settings, std::move(recording), [] { sem_post(&ended); }))
    return "it is being recorded already";
  send_bytes(socket, kAccepted, nullptr);
  socket.reset();
  record_until_end(agent_failure, ended);
  return {};
}

}  // namespace

void serve_attach(int socket) {
  const auto visit = [socket] {
    Descriptor own(socket);
    guarded([&] {
      if (const std::string refusal = run_visit(own); !refusal.empty()) send_bytes(own, refusal, nullptr);
      return JITSCOPE_OK;
    });
  };
  const jitscope_status status = guarded([&] {
    return start_helper("jitscope-attach", Descriptors::shared, socket, visit) == 0 ? JITSCOPE_OK
                                                                                    : JITSCOPE_SYSTEM_ERROR;
  });
  if (status != JITSCOPE_OK) send_bytes(Descriptor(socket), "it cannot start another thread", nullptr);
}

}  // namespace jitscope::api
