// Joining `jitscope record`.

#include <cstdlib>
#include <tuple>

#include "base/immortal.h"
#include "capture/allocations/heap_trace.h"
#include "capture/allocations/native_sampler.h"
#include "capture/allocations/rate.h"
#include "capture/api/api.h"
#include "capture/api/process.h"
#include "capture/sampling/cpu_sampler.h"
#include "capture/session/active_emitter.h"
#include "capture/session/control_thread.h"
#include "capture/session/own_tid.h"
#include "capture/session/preload.h"
#include "capture/session/recording.h"
#include "capture/session/threads.h"
#include "capture/session/wiped_on_fork.h"
#include "capture/transport/ticks.h"
#include "injection/environment.h"

namespace jitscope::api {
namespace {

using namespace capture;

struct Identity {
  std::string runtime;
  std::string version;
};

constinit Immortal<std::mutex> mutex;
constinit std::atomic<const Identity*> identity = nullptr;  // Never freed.
constinit WipedOnFork<Emitter> attached;                    // Only leave_recorder frees it.
constinit std::atomic<pid_t> attached_pid = 0;
constinit std::atomic<bool> may_join = true;

// The recorder that has attached to the running process, until the process joins it.
struct Visitor {
  Descriptor socket;
  void (*on_end)() = nullptr;
};

constinit Immortal<Visitor> visitor;
constinit Immortal<SessionSettings> joined_settings;

CallTable* call_table_of(const Emitter& emitter) {
  const std::span<char> table = emitter.channel().call_table();
  return table.empty() ? nullptr : reinterpret_cast<CallTable*>(table.data());
}

// The recorder decides whether calls count yet, and exact counts must include the first.
void await_recorder(Emitter& emitter) {
  const CallTable* table = call_table_of(emitter);
  if (table == nullptr) return;
  for (const Nanos deadline = now() + 5 * kSecond; table->is_drained == 0 && emitter.is_open();
       nap(kMillisecond / 4)) {
    if (now() > deadline)
      return emitter.warn("the first calls may not be counted: the recorder was slow to answer");
  }
}

__attribute__((destructor)) void on_exit() {
  const ActiveEmitter keeps_it_alive;
  Emitter* emitter = attached.get();
  if (emitter == nullptr || getpid() != attached_pid) return;  // The child of a vfork shares our memory.
  end_heap_trace(WaitPolicy::lasting);
  if (CallTable* table = call_table_of(*emitter))
    table->clock.pause(read_ticks(table->uses_cycle_counter != 0));
  settle_own_thread();
  emitter->state().exiting_thread = own_tid();
  emitter->state().cpu_at_exit = now(CLOCK_PROCESS_CPUTIME_ID);
  emitter->state().update_cpu_time(emitter->state().cpu_at_exit);
  emitter->state().exited = 1;
  emitter->close();
}

// The program may change its environment later.
const std::optional<SessionVariable>& session() {
  static const auto& found = *new std::optional([] {
    const PreloadLink* preload = find_preload();
    const char* hidden = preload != nullptr ? preload->session : nullptr;
    return SessionVariable::parse(
        view(hidden != nullptr ? hidden : secure_getenv(JITSCOPE_SESSION_VARIABLE)));
  }());
  return found;
}

}  // namespace

format::Process describe_process() {
  const Identity* named = identity;
  return named != nullptr ? describe_own_process(named->runtime, named->version)
                          : describe_own_process(program_invocation_short_name, "");
}

bool is_under_recorder() {
  const Emitter* emitter = attached.get();
  return emitter != nullptr && ActiveEmitter::is(*emitter);
}

Emitter* recorders_emitter() { return attached.get(); }

const SessionSettings* recorders_settings() { return is_under_recorder() ? &*joined_settings : nullptr; }

jitscope_status join_recorder() {
  const std::lock_guard lock(*mutex);
  if (!may_join) return is_under_recorder() ? JITSCOPE_OK : JITSCOPE_NOT_RECORDING;
  const bool is_visited = static_cast<bool>(visitor->socket);
  if (!is_visited && !session()) return JITSCOPE_NOT_RECORDING;

  if (!is_visited) *joined_settings = session()->settings;
  const SessionSettings& settings = *joined_settings;
  Descriptor memory;
  auto created = create_emitter(settings.ring_size, settings.calls, memory);
  if (!created) return JITSCOPE_SYSTEM_ERROR;
  created->state().is_attached = created->state().is_preparing = is_visited ? 1 : 0;
  Descriptor socket = is_visited ? std::move(visitor->socket) : connect_to(session()->socket_name);
  const Request request{.token = settings.token,
                        .process = describe_process(),
                        .start_up_cpu = program_cpu(),
                        .main_thread = static_cast<uint32_t>(getpid())};
  if (!socket || !send_message(socket, request, &memory))
    return errno == ECONNREFUSED ? JITSCOPE_NOT_RECORDING : JITSCOPE_SYSTEM_ERROR;
  may_join = false;
  Emitter& emitter = *created.release();
  attached_pid = getpid();
  attached.set(&emitter);
  begin_recording(emitter, settings.calls, memory);
  impose_allocation_rate(settings.allocations);
  start_native_sampling(emitter, settings.native_interval, settings.allocations.paused);
  if (const int error =
          start_control_thread(std::move(socket), emitter, settings.sampling, visitor->on_end)) {
    end_recording(emitter);
    if (is_visited) visitor->on_end();
    errno = error;
    return JITSCOPE_SYSTEM_ERROR;
  }
  await_recorder(emitter);
  return JITSCOPE_OK;
}

bool invite(const SessionSettings& settings, Descriptor socket, void (*on_end)()) {
  const std::lock_guard lock(*mutex);
  if (attached.get() != nullptr || ActiveEmitter::exists()) return false;
  *joined_settings = settings;
  *visitor = {std::move(socket), on_end};
  may_join = true;
  return true;
}

void leave_recorder() {
  const std::lock_guard lock(*mutex);
  *visitor = {};
  may_join = false;
  std::unique_ptr<Emitter> emitter(attached.set(nullptr));
  if (!ActiveEmitter::await_users()) std::ignore = emitter.release();
}

void forget_recorder_after_fork() {
  mutex.start_afresh();
  visitor.start_afresh();
  may_join = false;
  attached.set(nullptr);  // The channel is not mapped in a child.
}

jitscope_status attach(const char* runtime, const char* version) {
  if (runtime == nullptr) return JITSCOPE_INVALID_ARGUMENT;
  if (is_in_callback() || has_other_release()) return JITSCOPE_BUSY;
  return guarded([&] {
    auto named = std::make_unique<const Identity>(Identity{runtime, std::string(view(version))});
    // The first name stands, unless a program that seemed to have no runtime loads one.
    const Identity* earlier = identity;
    const bool is_open = earlier == nullptr || earlier->runtime == format::kNoRuntime;
    if (is_open && identity.compare_exchange_strong(earlier, named.get())) {
      if (named.release()->runtime != format::kNoRuntime) start_outputs_named_in_environment();
      if (const ActiveEmitter emitter; earlier != nullptr && emitter && is_under_recorder())
        emitter->emit_waiting(describe_process());
    }
    return join_recorder();
  });
}

}  // namespace jitscope::api
