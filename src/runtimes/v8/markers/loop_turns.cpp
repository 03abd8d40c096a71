#include "v8/markers/loop_turns.h"

#include <jitscope/jitscope.h>
#include <sys/epoll.h>

#include <algorithm>
#include <utility>

#include "base/clock.h"
#include "common/imports.h"

namespace jitscope::v8 {
namespace {

struct UvLoop;

struct LoopApi {
  int (*loop_of)(NapiEnv*, UvLoop** loop);
  int (*descriptor_of)(const UvLoop*);
  uint64_t (*idle_time_of)(UvLoop*);
};

struct TimedLoop {
  UvLoop* loop;
  Nanos polled_at;  // 0 before the first poll.
  Nanos idle;       // In all, at that time.
};

LoopApi loop_api{};
// This model is read without a call.
__attribute__((tls_model("initial-exec"))) thread_local TimedLoop timed_loop{};

// A synchronous child process polls a loop of its own.
__attribute__((noinline)) void end_turn(int descriptor) {
  TimedLoop& own = timed_loop;
  if (own.loop == nullptr || loop_api.descriptor_of(own.loop) != descriptor) return;
  if (jitscope_is_recording() == 0) {
    own.polled_at = 0;
    return;
  }
  const Nanos idle = loop_api.idle_time_of(own.loop);
  const Nanos waited = idle - std::exchange(own.idle, idle);
  const Nanos end = now();
  const Nanos earlier = std::exchange(own.polled_at, end);
  jitscope_loop_turn(earlier != 0 ? std::min(earlier + waited, end) : end, end);
}

// It ends in a jump, so it is in no stack of a waiting thread.
int before_poll(int descriptor, epoll_event* events, int count, int timeout, const sigset_t* signals) {
  end_turn(descriptor);
  return epoll_pwait(descriptor, events, count, timeout, signals);
}

}  // namespace

void listen_to_polls() {
  LoopApi api{};
  if (!bind(api.loop_of, {"napi_get_uv_event_loop"}) || !bind(api.descriptor_of, {"uv_backend_fd"}) ||
      !bind(api.idle_time_of, {"uv_metrics_idle_time"}))
    return;
  loop_api = api;
  runtimes::replace_import(reinterpret_cast<const void*>(api.descriptor_of), "epoll_pwait", before_poll);
}

void time_loop_turns(NapiEnv* env) {
  timed_loop = {};
  if (env != nullptr && loop_api.loop_of != nullptr) loop_api.loop_of(env, &timed_loop.loop);
}

}  // namespace jitscope::v8
