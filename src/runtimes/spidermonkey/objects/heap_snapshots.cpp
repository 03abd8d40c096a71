#include "spidermonkey/objects/heap_snapshots.h"

#include <dlfcn.h>
#include <js/HeapAPI.h>
#include <js/Interrupt.h>
#include <js/MemoryMetrics.h>
#include <unistd.h>

#include <cstdlib>
#include <utility>

#include "common/guard.h"
#include "spidermonkey/context.h"
#include "spidermonkey/objects/heap_walk.h"

namespace jitscope::spidermonkey {
namespace {

constexpr uint64_t kMemoryFactor = 2;

bool is_gjs() { return dlsym(RTLD_DEFAULT, "gjs_context_new") != nullptr; }

// Null in the middle of a collection, where a finalizer may run a main loop or exit.
HeapSnapshots* current_snapshots() {
  const Context* context = Context::current();
  return context != nullptr && !JS::RuntimeHeapIsBusy() ? context->snapshots.get() : nullptr;
}

}  // namespace

bool is_gjs_shutdown(JS::GCReason reason) {
  return static_cast<int>(reason) == static_cast<int>(JS::GCReason::FIRST_FIREFOX_REASON) + 1 && is_gjs();
}

void HeapSnapshots::offer() { jitscope_set_snapshot_hook(runtimes::SnapshotTarget::ask_all); }

HeapSnapshots::HeapSnapshots(JSContext* engine) : engine_(engine), is_main_(gettid() == getpid()) {
  static bool has_exit_handler = false;
  if (!is_due_at_exit_ || !is_main_ || std::exchange(has_exit_handler, true)) return;
  std::atexit([] {
    if (HeapSnapshots* snapshots = current_snapshots()) snapshots->take_at_exit();
  });
}

void HeapSnapshots::serve_own_thread() {
  if (HeapSnapshots* snapshots = current_snapshots()) snapshots->target_.serve([&] { snapshots->take(); });
}

// An interrupt reaches only a script that is running, so gjs also gets a call from its main loop.
void HeapSnapshots::interrupt() const {
  JS_RequestInterruptCallback(engine_);
  using AddIdle = unsigned (*)(int (*)(void*), void*);
  const auto add_idle = reinterpret_cast<AddIdle>(dlsym(RTLD_DEFAULT, "g_idle_add"));
  if (!is_main_ || add_idle == nullptr || !is_gjs()) return;
  add_idle(
      [](void* /*data*/) {
        serve_own_thread();
        return 0;
      },
      nullptr);
}

void HeapSnapshots::take() const {
  // A context that only shares its data with others has no heap to speak of.
  if (JS::UserRealmCount(engine_) + JS::SystemRealmCount(engine_) == 0) return;
  runtimes::Snapshot snapshot(is_main_ && is_gjs() ? 0 : JITSCOPE_SNAPSHOT_SECONDARY,
                              kMemoryFactor * JS_GetGCParameter(engine_, JSGC_BYTES));
  if (snapshot) walk_heap(engine_, snapshot);
}

void HeapSnapshots::take_at_exit() {
  if (std::exchange(is_due_at_exit_, false)) runtimes::guard([&] { take(); });
}

}  // namespace jitscope::spidermonkey
