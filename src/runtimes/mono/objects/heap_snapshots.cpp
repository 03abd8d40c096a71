#include "mono/objects/heap_snapshots.h"

#include <mono/metadata/appdomain.h>
#include <mono/metadata/mono-gc.h>
#include <mono/metadata/profiler.h>

#include <array>
#include <atomic>
#include <mutex>
#include <string>
#include <utility>

#include "cil/names.h"
#include "common/flat_string.h"
#include "common/guard.h"
#include "common/snapshot.h"
#include "mono/objects/class_layouts.h"
#include "mono/objects/heap_copy.h"
#include "mono/runtime_thread.h"

namespace jitscope::mono {
namespace {

// By MonoGCRootSource.
constexpr std::array kRootKinds = {
    "embedder",    "stack",    "finalizer queue", "static field", "thread static",   "context static",
    "GC handle",   "JIT",      "threading",       "domain",       "reflection",      "marshalling",
    "thread pool", "debugger", "native handle",   "ephemeron",    "toggle reference"};
constexpr uint64_t kArrayHeaderSize = 32;

struct State {
  MonoProfilerHandle profiler = mono_profiler_create(nullptr);
  RootSources root_sources;
  RootSources::Ranges (*find_roots)() = nullptr;  // In its place, after an attach.
  std::atomic<uint64_t> unloads = 0;
  std::atomic<bool> is_running = false;
  std::mutex snapshot_mutex;
};

State* state;  // Never freed.

// Of the snapshot that the calling thread is collecting for.
thread_local HeapCopy* pending = nullptr;

void on_roots(MonoProfiler* /*profiler*/, uint64_t count, const mono_byte* const* places,
              MonoObject* const* objects) {
  for (uint64_t i = 0; i < count && pending != nullptr; ++i) {
    pending->roots.add(reinterpret_cast<uint64_t>(places[i]));
    pending->roots.add(reinterpret_cast<uint64_t>(objects[i]));
  }
}

void on_snapshot_gc_event(MonoProfiler* /*profiler*/, MonoProfilerGCEvent event, uint32_t /*generation*/,
                          mono_bool /*is_serial*/) {
  if (pending == nullptr) return;
  if (event == MONO_GC_EVENT_START) pending->roots.clear();
  if (event == MONO_GC_EVENT_PRE_START_WORLD) std::exchange(pending, nullptr)->copy_objects();
}

class Describer {
 public:
  explicit Describer(runtimes::Snapshot& snapshot) : snapshot_(snapshot) {}

  void add_objects(std::span<const uint64_t> words) {
    const ClassLayout* layout = nullptr;
    for (size_t at = 0; at < words.size() && snapshot_;) {
      const uint64_t number = words[at] >> 8;
      const auto kind = static_cast<HeapCopy::Kind>(words[at++] & 0xff);
      const uint64_t first = words[at++];
      if (kind == HeapCopy::kReference) {
        const bool is_element = layout->element_size != 0;
        snapshot_.edge(first, is_element ? "" : cil::field_at(layout->fields, number),
                       is_element ? (number - kArrayHeaderSize) / layout->element_size : 0);
        continue;
      }
      const uint64_t second = words[at++];
      if (kind == HeapCopy::kEphemeron) {
        snapshot_.edge(second, "", 0, true);  // That makes the array its table.
        snapshot_.ephemeron(first, second);
        continue;
      }
      layout = layout_of(reinterpret_cast<MonoClass*>(second));
      if (layout == nullptr) return;
      std::string content;
      if (kind == HeapCopy::kString) {
        const uint64_t length = words[at++];
        content =
            runtimes::to_utf8({.utf16 = {reinterpret_cast<const char16_t*>(words.data() + at), length}});
        at += (length + 3) / 4;
      }
      snapshot_.node(first, number, layout->name, content, kind == HeapCopy::kString);
    }
  }

  void add_roots(std::span<const uint64_t> pairs, const RootSources::Ranges& ranges) {
    for (size_t i = 0; i < pairs.size() && snapshot_; i += 2) {
      const uint64_t place = pairs[i];
      auto range = ranges.upper_bound(place);
      if (range == ranges.begin() || (--range, place - range->first >= range->second.size) ||
          range->second.source >= kRootKinds.size()) {
        snapshot_.root("runtime", pairs[i + 1]);
        continue;
      }
      if (range->second.source == MONO_ROOT_SOURCE_EPHEMERON) continue;  // Their keys hold those values.
      const ClassLayout* owner =
          range->second.source == MONO_ROOT_SOURCE_STATIC && !has_unloaded()
              ? layout_of(mono_vtable_class(static_cast<MonoVTable*>(const_cast<void*>(range->second.key))))
              : nullptr;
      snapshot_.root(kRootKinds[range->second.source], pairs[i + 1],
                     owner != nullptr ? cil::field_at(owner->statics, place - range->first) : "");
    }
  }

 private:
  bool has_unloaded() {
    if (state->unloads == unloads_) return false;
    snapshot_.fail("a domain was unloaded meanwhile");
    return true;
  }

  const ClassLayout* layout_of(MonoClass* type) {
    if (const auto known = layouts_.find(type); known != layouts_.end()) return &known->second;
    return has_unloaded() ? nullptr : &layouts_.try_emplace(type, type).first->second;
  }

  runtimes::Snapshot& snapshot_;
  uint64_t unloads_ = state->unloads;
  std::unordered_map<MonoClass*, ClassLayout> layouts_;
};

void take() {
  runtimes::Snapshot snapshot(0, 3 * mono_gc_get_used_size());
  if (!snapshot) return;
  Describer describer(snapshot);
  HeapCopy copy;
  mono_profiler_set_gc_roots_callback(state->profiler, on_roots);
  pending = &copy;
  mono_gc_collect(mono_gc_max_generation());
  pending = nullptr;
  mono_profiler_set_gc_roots_callback(state->profiler, nullptr);
  if (!copy.entries.is_whole() || !copy.roots.is_whole()) return snapshot.fail("out of memory");
  if (copy.entries.words().empty()) return snapshot.fail("this Mono's collector cannot walk its heap");

  const RootSources::Ranges ranges =
      state->find_roots != nullptr ? state->find_roots() : state->root_sources.copy();
  describer.add_objects(copy.entries.words());
  describer.add_roots(copy.roots.words(), ranges);
}

void on_request() {
  const std::lock_guard lock(state->snapshot_mutex);
  if (const char* problem = state->is_running ? run_in_mono(take) : nullptr)
    jitscope_warn((std::string("a heap snapshot is missing: ") + problem).c_str());
}

// A snapshot that is under way needs this thread to stop for its collection.
void on_shutdown(MonoProfiler* /*profiler*/) {
  const bool was_running = state->is_running.exchange(false);
  std::unique_lock lock(state->snapshot_mutex, std::defer_lock);
  lock_in_safe_region(lock);
  if (was_running && jitscope_wants_snapshot_at_exit() != 0) runtimes::guard(take);
}

void count_unload(MonoProfiler* /*profiler*/, MonoDomain* /*domain*/) { ++state->unloads; }

void listen_for_snapshots(bool is_on) {
  mono_profiler_set_gc_event_callback(state->profiler, is_on ? on_snapshot_gc_event : nullptr);
  mono_profiler_set_domain_unloading_callback(state->profiler, is_on ? count_unload : nullptr);
  mono_profiler_set_domain_unloaded_callback(state->profiler, is_on ? count_unload : nullptr);
  mono_profiler_set_runtime_shutdown_begin_callback(state->profiler, is_on ? on_shutdown : nullptr);
  if (is_on) jitscope_set_snapshot_hook(on_request);
}

void on_root_range(MonoProfiler* /*profiler*/, const mono_byte* start, uintptr_t size,
                   MonoGCRootSource source, const void* key, const char* /*name*/) {
  runtimes::guard([&] { state->root_sources.add(reinterpret_cast<uint64_t>(start), {size, source, key}); });
}

void on_root_range_gone(MonoProfiler* /*profiler*/, const mono_byte* start) {
  state->root_sources.remove(reinterpret_cast<uint64_t>(start));
}

}  // namespace

void offer_snapshots() {
  state = new State;
  MonoProfilerHandle profiler = state->profiler;
  mono_profiler_set_gc_root_register_callback(profiler, on_root_range);
  mono_profiler_set_gc_root_unregister_callback(profiler, on_root_range_gone);
  mono_profiler_set_runtime_initialized_callback(
      profiler, [](MonoProfiler* /*profiler*/) { state->is_running = true; });
  listen_for_snapshots(true);
}

void prepare_late_snapshots(RootSources::Ranges (*find_roots)()) {
  state = new State;
  state->find_roots = find_roots;
}

void offer_late_snapshots(bool is_on) {
  listen_for_snapshots(is_on);
  state->is_running = is_on && mono_runtime_is_shutting_down() == 0;
}

}  // namespace jitscope::mono
