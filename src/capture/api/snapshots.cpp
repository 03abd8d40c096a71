// Heap snapshots, and the recorder's requests for them.

#include <cstdio>
#include <cstdlib>
#include <memory>

#include "capture/api/api.h"
#include "capture/api/process.h"
#include "capture/session/active_emitter.h"
#include "capture/session/threads.h"
#include "capture/snapshots/free_memory.h"
#include "capture/snapshots/snapshot_stream.h"
#include "capture/transport/protocol.h"

// NOLINTNEXTLINE(readability-identifier-naming): the C API's name.
struct jitscope_snapshot : jitscope::capture::SnapshotStream {
  using SnapshotStream::SnapshotStream;
};

namespace jitscope::api {
namespace {

using namespace capture;

constexpr uint32_t kSnapshotFlags = JITSCOPE_SNAPSHOT_SECONDARY | JITSCOPE_SNAPSHOT_BYTES;

constinit std::atomic<jitscope_snapshot_hook> snapshot_hook = nullptr;
constinit std::atomic<pid_t> serving_process = 0;  // While its thread for snapshots runs.

bool recorder_asks(bool SessionSettings::*option) {
  const SessionSettings* settings = recorders_settings();
  return settings != nullptr && settings->*option;
}

void serve_requests(Emitter& emitter, jitscope_snapshot_hook hook) {
  ChannelState& state = emitter.state();
  for (uint32_t seen = 0; emitter.is_open();) {
    state.snapshot_requests.wait(seen);
    const uint32_t count = state.snapshot_requests.count();
    if (std::exchange(seen, count) != count && emitter.is_open()) hook();
    state.snapshot_requests_served = count;
    state.call_recorder();
  }
}

// Returns why the snapshot should not be made, or "".
std::string check_memory(uint64_t needed) {
  const uint64_t available = needed > 0 ? free_memory() : 0;
  if (needed <= available) return {};
  const std::string shortage = "it would take about " + std::to_string(needed / 1'000'000) +
                               " MB of memory, and " + std::to_string(available / 1'000'000) + " MB are free";
  if (!recorder_asks(&SessionSettings::snapshot_without_room))
    return shortage + "; `record --force-heap` takes it all the same";
  // If it is right, nothing after this gets the chance to say so.
  std::fprintf(stderr, "jitscope: warning: a heap snapshot may exhaust memory: %s\n", shortage.c_str());
  return {};
}

// `add` returns false for an invalid argument.
template <class Add>
jitscope_status add_to(jitscope_snapshot* snapshot, Add add) {
  if (snapshot == nullptr) return JITSCOPE_INVALID_ARGUMENT;
  if (snapshot->status() != JITSCOPE_OK) return snapshot->status();
  const jitscope_status status = guarded([&] {
    if (!add(snapshot->encoder())) return JITSCOPE_INVALID_ARGUMENT;
    snapshot->flush_if_full();
    return JITSCOPE_OK;
  });
  if (status != JITSCOPE_OK)
    snapshot->fail(status, status == JITSCOPE_INVALID_ARGUMENT ? "the runtime passed an invalid argument"
                                                               : "out of memory");
  return snapshot->status();
}

format::HeapReference reference_of(const jitscope_edge& edge) {
  return {edge.to, view(edge.field), edge.index, edge.is_weak != 0};
}

}  // namespace

int wants_snapshot_at_exit() { return recorder_asks(&SessionSettings::snapshot_at_exit) ? 1 : 0; }

jitscope_status set_snapshot_hook(jitscope_snapshot_hook hook) {
  if (hook == nullptr) return JITSCOPE_INVALID_ARGUMENT;
  jitscope_snapshot_hook none = nullptr;
  snapshot_hook.compare_exchange_strong(none, hook);
  const ActiveEmitter active;
  if (!active || !is_under_recorder()) return JITSCOPE_NOT_RECORDING;
  Emitter& emitter = *active;
  if (emitter.state().takes_snapshots.exchange(1) != 0) return JITSCOPE_BUSY;
  serving_process = getpid();
  const jitscope_status status = guarded([&] {
    errno = start_helper("jitscope-heap", Descriptors::shared, -1, [&emitter, hook] {
      serve_requests(emitter, hook);
      serving_process = 0;
    });
    return errno == 0 ? JITSCOPE_OK : JITSCOPE_SYSTEM_ERROR;
  });
  if (status != JITSCOPE_OK) emitter.state().takes_snapshots = serving_process = 0;
  return status;
}

void resume_snapshots() {
  if (const jitscope_snapshot_hook hook = snapshot_hook) set_snapshot_hook(hook);
}

void await_end_of_snapshots() {
  ActiveEmitter::await_users();  // One of them may be starting the thread.
  for (Nanos pause = kMillisecond / 4; serving_process == getpid(); pause = std::min(2 * pause, kSecond))
    nap(pause);
}

jitscope_status snapshot_begin(const jitscope_snapshot_options* options, jitscope_snapshot** snapshot) {
  if (snapshot != nullptr) *snapshot = nullptr;
  const auto given = options != nullptr ? read_struct(options) : jitscope_snapshot_options();
  if (snapshot == nullptr || !given || (given->flags & ~kSnapshotFlags) != 0)
    return JITSCOPE_INVALID_ARGUMENT;
  return guarded([&] {
    auto made = std::make_unique<jitscope_snapshot>(*given);
    if (made->status() != JITSCOPE_OK) return made->status();
    if (const std::string refusal = check_memory(given->memory_needed); !refusal.empty()) {
      made->end(refusal.c_str());
      errno = ENOMEM;
      return JITSCOPE_SYSTEM_ERROR;
    }
    *snapshot = made.release();
    return JITSCOPE_OK;
  });
}

jitscope_status snapshot_node(jitscope_snapshot* snapshot, const jitscope_node* node) {
  return add_to(snapshot, [&](format::HeapStreamEncoder* encoder) {
    const auto given = read_struct(node);
    if (encoder == nullptr || !given) return false;
    encoder->node(given->key, given->size, view(given->type), view(given->name), given->is_string != 0);
    return snapshot->has_node = true;
  });
}

jitscope_status snapshot_edge(jitscope_snapshot* snapshot, const jitscope_edge* edge) {
  return add_to(snapshot, [&](format::HeapStreamEncoder* encoder) {
    const auto given = read_struct(edge);
    if (!snapshot->has_node || !given) return false;
    encoder->edge(reference_of(*given));
    return true;
  });
}

jitscope_status snapshot_root(jitscope_snapshot* snapshot, const char* kind, const jitscope_edge* edge) {
  return add_to(snapshot, [&](format::HeapStreamEncoder* encoder) {
    const auto given = read_struct(edge);
    if (encoder == nullptr || kind == nullptr || !given) return false;
    encoder->root(kind, reference_of(*given));
    return true;
  });
}

jitscope_status snapshot_ephemeron(jitscope_snapshot* snapshot, uint64_t key, uint64_t value) {
  return add_to(snapshot, [&](format::HeapStreamEncoder* encoder) {
    if (encoder != nullptr) encoder->ephemeron(key, value);
    return encoder != nullptr;
  });
}

jitscope_status snapshot_bytes(jitscope_snapshot* snapshot, const void* data, size_t size) {
  return add_to(snapshot, [&](format::HeapStreamEncoder* encoder) {
    if (encoder != nullptr || (data == nullptr && size > 0)) return false;
    snapshot->append({static_cast<const char*>(data), size});
    return true;
  });
}

jitscope_status snapshot_end(jitscope_snapshot* snapshot, const char* failure) {
  const std::unique_ptr<jitscope_snapshot> owned(snapshot);
  return owned ? guarded([&] { return owned->end(failure); }) : JITSCOPE_INVALID_ARGUMENT;
}

}  // namespace jitscope::api
