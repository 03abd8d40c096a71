#include "dart/allocations/allocations.h"

#include <dlfcn.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <utility>

#include "common/allocations.h"
#include "common/guard.h"
#include "common/survivor_tracker.h"
#include "dart/allocations/allocation_hooks.h"
#include "dart/engine/isolates.h"

namespace jitscope::dart {
namespace {

struct Group {
  Heap* heap = nullptr;
  uint32_t number = runtimes::new_heap_number();
};

// The VM holds the weak reference, and knows the object by its id.
struct SampledObject {
  uint64_t key;
  Heap* heap;
};

struct Tracker {
  uint64_t interval = 0;
  bool follows = false;  // It takes collections to count.
  std::mutex mutex;
  std::map<IsolateGroup*, Group> groups;
  runtimes::SurvivorTracker<SampledObject>
      survivors;  // Of all groups, since a death does not name its group.
};

Tracker* tracker = nullptr;  // Never freed.

// The VM keeps the result beside the object.
void* on_sample(Isolate* /*isolate*/, IsolateGroup* group, const char* class_name, intptr_t size) {
  const Choice choice = last_choice();
  jitscope_allocation allocation{
      .struct_size = sizeof allocation,
      .probability = runtimes::chance_by_bytes(size, tracker->interval),
      .size = static_cast<uint64_t>(size),
      .flags = (choice.is_young ? JITSCOPE_IN_NURSERY : 0) | (tracker->follows ? 0 : JITSCOPE_NOT_FOLLOWED),
      .type = type_named(class_name != nullptr ? class_name : "")};
  runtimes::start_stack_above(__builtin_frame_address(0), allocation);
  uint64_t id = 0;
  runtimes::guard([&] {
    std::unique_lock lock(tracker->mutex);
    Group& known = tracker->groups[group];
    known.heap = choice.heap;
    allocation.heap = known.number;
    lock.unlock();
    if (jitscope_object_allocated(&allocation, &id) == JITSCOPE_NOT_RECORDING && !runtimes::wanted_sampling())
      stop_choosing();
    if (!tracker->follows) id = 0;
    lock.lock();
    tracker->survivors.add(id, {id, choice.heap}, choice.is_young);
  });
  return reinterpret_cast<void*>(id);
}

// It also comes for the survivors of a heap that is destroyed.
void on_death(void* value) {
  const auto outcome = is_shutting_down() ? runtimes::Outcome::alive : runtimes::Outcome::freed;
  const std::lock_guard lock(tracker->mutex);
  tracker->survivors.remove(reinterpret_cast<uint64_t>(value), outcome);
}

void report_promotions(Heap* heap) {
  const auto young = tracker->survivors.young();
  // A group that has died has no young objects, so its heap is not read for one that has its address.
  if (std::none_of(young.begin(), young.end(), [&](const auto& entry) { return entry.handle.heap == heap; }))
    return;
  std::vector<uint64_t> still_young = young_samples(heap);
  std::sort(still_young.begin(), still_young.end());
  tracker->survivors.sweep_young([&](const SampledObject& object) {
    return object.heap != heap || std::binary_search(still_young.begin(), still_young.end(), object.key)
               ? runtimes::ObjectState::young()
               : runtimes::ObjectState::old(0);
  });
}

}  // namespace

jitscope_object_type type_named(std::string_view name) {
  return {.class_name = runtimes::name(name),
          .coarse = name.empty()       ? JITSCOPE_COARSE_OTHER
                    : name == "String" ? JITSCOPE_COARSE_STRING
                                       : JITSCOPE_COARSE_OBJECT};
}

void sample_allocations(bool has_collections) {
  const auto sampling = runtimes::wanted_sampling();
  if (!sampling) return;
  using Register = void (*)(decltype(&on_sample), decltype(&on_death));
  const auto register_callbacks =
      reinterpret_cast<Register>(dlsym(RTLD_DEFAULT, "Dart_RegisterHeapSamplingCallback"));
  std::string refusal = vm().is_precompiled() ? "Dart's AOT runtime has no heap sampler; use `dart run`"
                                              : "this Dart has no heap sampler";
  if (!vm().is_precompiled() && register_callbacks != nullptr) {
    tracker = new Tracker{runtimes::interval_for("Dart", *sampling), has_collections};
    refusal = hook_allocations(VmSymbols(), tracker->interval);
    if (refusal.empty()) return register_callbacks(on_sample, on_death);
  }
  delete std::exchange(tracker, nullptr);
  jitscope_warn(("allocations are not recorded: " + refusal).c_str());
}

void after_pause(PauseEffect effect) {
  if (tracker == nullptr) return;
  std::unique_lock lock(tracker->mutex);
  const auto group = tracker->groups.find(vm().current_group());
  if (group == tracker->groups.end()) return;
  const auto [heap, number] = group->second;
  if (effect == PauseEffect::marking_started) return void(jitscope_heap_marking_started(number));
  report_promotions(heap);
  jitscope_heap_collected(number, effect == PauseEffect::full_collection ? 1 : 0);
}

}  // namespace jitscope::dart
