// Joining `jitscope record`.

#include <cstdlib>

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
constinit WipedOnFork<Emitter> attached;                    // Never freed.
constinit std::atomic<pid_t> attached_pid = 0;
constinit std::atomic<bool> may_join = true;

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

const SessionSettings* recorders_settings() { return is_under_recorder() ? &session()->settings : nullptr; }

jitscope_status join_recorder() {
  const std::lock_guard lock(*mutex);
  if (!may_join) return is_under_recorder() ? JITSCOPE_OK : JITSCOPE_NOT_RECORDING;
  if (!session()) return JITSCOPE_NOT_RECORDING;

  const SessionSettings& settings = session()->settings;
  Descriptor memory;
  auto created = create_emitter(settings.ring_size, settings.calls, memory);
  if (!created) return JITSCOPE_SYSTEM_ERROR;
  Descriptor socket = connect_to(session()->socket_name);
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
  if (const int error = start_control_thread(std::move(socket), emitter, settings.sampling)) {
    end_recording(emitter);
    errno = error;
    return JITSCOPE_SYSTEM_ERROR;
  }
  await_recorder(emitter);
  return JITSCOPE_OK;
}

void forget_recorder_after_fork() {
  mutex.start_afresh();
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
      if (earlier != nullptr && is_under_recorder()) attached.get()->emit_waiting(describe_process());
    }
    return join_recorder();
  });
}

}  // namespace jitscope::api
