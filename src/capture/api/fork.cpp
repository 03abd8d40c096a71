// The child of a fork has none of our threads and none of the channel. It keeps what describes the program:
// code, chunks, functions, subscribers, the host's hook and the thunks, through which it may have to return.

#include <pthread.h>

#include "capture/allocations/heap_trace.h"
#include "capture/allocations/rate.h"
#include "capture/api/api.h"
#include "capture/api/process.h"
#include "capture/calls/function_table.h"
#include "capture/calls/tracing.h"
#include "capture/sampling/new_threads.h"
#include "capture/sampling/sample_signal.h"
#include "capture/session/active_emitter.h"
#include "capture/session/metadata.h"
#include "capture/session/own_tid.h"
#include "capture/session/threads.h"

namespace jitscope::api {
namespace {

using namespace capture;

// Null if the locks are not held: a callback that forks cannot take them, and its child can only exec.
SIGNAL_SAFE_THREAD_LOCAL CodeEvents* held = nullptr;

void before() {
  held = is_in_callback() ? nullptr : new (std::nothrow) CodeEvents;
  if (held == nullptr) return;
  lock_metadata();
  lock_function_table();
  lock_allocation_rate();
}

void after(bool is_child) {
  if (is_child) {
    cached_tid = 0;
    ActiveEmitter::forget_after_fork();
    stop_tracing_after_fork();
    forget_heap_trace_after_fork();
    forget_helpers_after_fork();
    release_sample_signal();
    forget_recorder_after_fork();
    forget_outputs_after_fork();
    forget_watcher_calls_after_fork();
  } else {
    announce_child();
  }
  if (held == nullptr) return;
  unlock_allocation_rate(is_child);
  unlock_function_table(is_child);
  unlock_metadata(is_child);
  if (is_child) held->forget_others_after_fork();
  delete std::exchange(held, nullptr);
}

}  // namespace

void watch_for_forks() {
  pthread_atfork(
      before, [] { after(false); }, [] { after(true); });
}

}  // namespace jitscope::api
