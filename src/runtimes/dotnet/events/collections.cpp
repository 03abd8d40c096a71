#include "dotnet/events/collections.h"

#include <jitscope/jitscope.h>

#include <utility>

#include "common/guard.h"
#include "dotnet/clr/profiler.h"
#include "dotnet/objects/allocations.h"
#include "dotnet/objects/heap_snapshots.h"

namespace jitscope::dotnet {
namespace {

struct Pause {
  const char* kind = "marking";
  const char* reason = "background collection";
};

// The collector's own lock orders the callbacks that use this, though they come on several threads.
struct Collections {
  Pause pause;
  bool is_young_open = false;
  bool covers_survivors = false;  // Whether that one collects generation 1 too.
  bool is_full_open = false;
  bool is_in_background = false;  // The full one has outlasted its pause.
};

constinit Collections collections;
thread_local bool is_pausing = false;
thread_local Pause own_pause;

Result on_stopping(void* /*self*/, int32_t cause) {
  constexpr int32_t kForCollection = 1;
  constexpr int32_t kForBackgroundCollection = 7;
  is_pausing = cause == kForCollection || cause == kForBackgroundCollection;
  if (is_pausing) jitscope_gc_begin("pause", nullptr);
  return 0;
}

// A background collection may start with a young one, in the same pause.
Result on_started(void* /*self*/, int32_t /*count*/, const Bool* is_collected, Bool is_asked_for) {
  const bool is_full = is_collected[2] != 0;
  (is_full ? collections.is_full_open : collections.is_young_open) = true;
  collections.covers_survivors = is_collected[1] != 0;
  collections.pause = {is_full ? "marking" : "minor", is_asked_for != 0 ? "GC.Collect" : "automatic"};
  return 0;
}

Result on_ended(void* /*self*/) {
  const bool is_young = std::exchange(collections.is_young_open, false);
  const bool is_full = !is_young && std::exchange(collections.is_full_open, false);
  if (!is_young && !is_full) return 0;  // It began before an attach.
  const bool is_background = is_full && std::exchange(collections.is_in_background, false);
  if (is_full && !is_background) collections.pause.kind = "major";
  runtimes::guard([&] {
    sweep_samples(
        {.young = !is_background, .survivors = is_full || collections.covers_survivors, .is_full = is_full});
    if (!is_background) end_heap_walk(is_full);
  });
  return 0;
}

// After this, another thread may start a collection.
Result on_resuming(void* /*self*/) {
  if (!is_pausing) return 0;
  own_pause = std::exchange(collections.pause, {});
  if (collections.is_full_open && !std::exchange(collections.is_in_background, true))
    jitscope_heap_marking_started(0);
  return 0;
}

Result on_resumed(void* /*self*/) {
  if (std::exchange(is_pausing, false)) jitscope_gc_end_as(own_pause.kind, own_pause.reason);
  return 0;
}

}  // namespace

void report_collections() {
  collections = {};
  set_callback(Callback::stopping_threads, on_stopping);
  set_callback(Callback::collection_started, on_started);
  set_callback(Callback::collection_ended, on_ended);
  set_callback(Callback::resuming_threads, on_resuming);
  set_callback(Callback::threads_resumed, on_resumed);
  watch(kWatchPauses | kWatchCollections);
}

}  // namespace jitscope::dotnet
