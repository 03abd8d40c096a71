#include "dotnet/objects/heap_snapshots.h"

#include <atomic>
#include <mutex>
#include <optional>
#include <utility>

#include "base/immortal.h"
#include "dotnet/clr/info.h"
#include "dotnet/metadata/modules.h"
#include "dotnet/objects/heap_copy.h"

namespace jitscope::dotnet {
namespace {

// A snapshot in the making. Other threads raise events while it comes and goes.
struct Walk {
  std::mutex mutex;
  bool is_wanted = false;
  const char* failure = nullptr;
  std::optional<HeapCopy> copy;
};

Immortal<Walk> walk;
constinit std::mutex snapshot_mutex;
constinit std::atomic<bool> is_ending = false;

// As of the last collection.
uint64_t heap_size() {
  uint64_t size = 0;
  for (const HeapRange& range :
       list_of<HeapRange>([](auto... list) { return kGetHeapRanges(info, list...); }))
    size += range.size;
  return size;
}

void take_snapshot() {
  const std::lock_guard one_at_a_time(snapshot_mutex);
  runtimes::Snapshot snapshot(0, 2 * heap_size());
  if (!snapshot) return;
  // The walk reads the static fields of assemblies that the collection has just found dead.
  std::unique_lock gate = exclude_collectible_modules();
  if (!gate)
    return snapshot.fail(
        "a collectible assembly is loaded, and .NET's walk of its heap could then crash the program");
  std::unique_lock lock(walk->mutex);
  walk->is_wanted = true;
  walk->failure = "the runtime did not walk its heap";
  lock.unlock();
  if (const uint64_t session = start_session(kHeapWalkEvents | kCollectNow)) kStopSession(info, session);
  gate.unlock();
  lock.lock();
  walk->is_wanted = false;
  std::optional<HeapCopy> copy = std::exchange(walk->copy, std::nullopt);
  lock.unlock();
  walk->failure != nullptr ? snapshot.fail(walk->failure) : copy->write(snapshot);
}

}  // namespace

void offer_snapshots() {
  jitscope_set_snapshot_hook([] {
    if (!is_ending) on_new_thread(take_snapshot);
  });
}

void on_heap_event(Event event) {
  if (event.id > EventId::static_roots) return;
  const std::lock_guard lock(walk->mutex);
  if (!walk->is_wanted) return;
  try {
    (walk->copy ? *walk->copy : walk->copy.emplace()).read(event);
  } catch (const std::bad_alloc&) {
    walk->is_wanted = false;
    walk->failure = "out of memory";
  }
}

// The runtime also walks after other collections that happen meanwhile. We take the first full one.
void end_heap_walk(bool is_full) {
  const std::lock_guard lock(walk->mutex);
  if (!walk->is_wanted || !walk->copy) return;
  if (!is_full) return walk->copy.reset();
  walk->is_wanted = false;
  walk->failure = nullptr;
}

void snapshot_at_exit() {
  if (is_ending.exchange(true)) return;
  if (jitscope_wants_snapshot_at_exit() != 0) on_new_thread(take_snapshot);
  const std::lock_guard wait_for_others(snapshot_mutex);
}

}  // namespace jitscope::dotnet
