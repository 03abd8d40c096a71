// Joining `jitscope record`.

#include <cstdlib>

#include "capture/active_emitter.h"
#include "capture/allocations/heap_trace.h"
#include "capture/allocations/rate.h"
#include "capture/api/api.h"
#include "capture/api/process.h"
#include "capture/calls/ticks.h"
#include "capture/control_thread.h"
#include "capture/immortal.h"
#include "capture/recording.h"

namespace jitscope::api {
namespace {

using namespace capture;

struct Identity {
  std::string runtime;
  std::string version;
};

constinit Immortal<std::mutex> mutex;
constinit std::atomic<const Identity*> identity = nullptr;  // Never freed.
constinit std::atomic<Emitter*> attached = nullptr;         // Never freed.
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
  Emitter* emitter = attached;
  if (emitter == nullptr) return;
  end_heap_trace(Patience::lasting);
  if (CallTable* table = call_table_of(*emitter))
    table->clock.pause(read_ticks(table->uses_cycle_counter != 0));
  emitter->state().exited = 1;
  emitter->close();
}

}  // namespace

format::Process describe_process() {
  const Identity* named = identity;
  return named != nullptr ? describe_own_process(named->runtime, named->version)
                          : describe_own_process(program_invocation_short_name, "");
}

bool is_under_recorder() {
  const Emitter* emitter = attached;
  return emitter != nullptr && ActiveEmitter::is(*emitter);
}

Emitter* recorders_emitter() { return attached; }

jitscope_status join_recorder() {
  const std::lock_guard lock(*mutex);
  if (!may_join) return is_under_recorder() ? JITSCOPE_OK : JITSCOPE_NOT_RECORDING;
  const auto invitation = Invitation::parse(view(secure_getenv(kSessionVariable)));
  if (!invitation) return JITSCOPE_NOT_RECORDING;

  const CallOptions calls = CallOptions::parse(view(secure_getenv(kCallsVariable)));
  Descriptor memory;
  auto emitter = create_emitter(invitation->ring_size, calls, memory);
  if (!emitter) return JITSCOPE_SYSTEM_ERROR;
  Descriptor socket = connect_to(invitation->socket_name);
  if (!socket ||
      !send_message(socket, Request{.token = invitation->token, .process = describe_process()}, &memory)) {
    return errno == ECONNREFUSED ? JITSCOPE_NOT_RECORDING : JITSCOPE_SYSTEM_ERROR;
  }
  may_join = false;
  attached = emitter.release();
  begin_recording(*attached, calls, memory);
  impose_allocation_rate(AllocationOptions::parse(view(secure_getenv(kAllocationsVariable))));
  if (const int error = start_control_thread(std::move(socket), *attached)) {
    end_recording(*attached);
    errno = error;
    return JITSCOPE_SYSTEM_ERROR;
  }
  await_recorder(*attached);
  return JITSCOPE_OK;
}

void forget_recorder_after_fork() {
  mutex.start_afresh();
  may_join = false;
  attached = nullptr;  // The channel is not mapped in a child.
}

jitscope_status attach(const char* runtime, const char* version) {
  if (runtime == nullptr) return JITSCOPE_INVALID_ARGUMENT;
  if (is_in_callback()) return JITSCOPE_BUSY;
  return guarded([&] {
    auto named = std::make_unique<const Identity>(Identity{runtime, std::string(view(version))});
    // The first name stands, unless a program that seemed to have no runtime loads one.
    const Identity* earlier = identity;
    const bool is_open = earlier == nullptr || earlier->runtime == format::kNoRuntime;
    if (is_open && identity.compare_exchange_strong(earlier, named.get())) {
      if (named.release()->runtime != format::kNoRuntime) start_outputs_named_in_environment();
      if (earlier != nullptr && is_under_recorder()) attached.load()->emit_patiently(describe_process());
    }
    return join_recorder();
  });
}

}  // namespace jitscope::api
