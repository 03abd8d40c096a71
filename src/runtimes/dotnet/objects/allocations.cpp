#include "dotnet/objects/allocations.h"

#include <pthread.h>

#include <atomic>
#include <random>

#include "base/clock.h"
#include "base/immortal.h"
#include "common/allocations.h"
#include "common/guard.h"
#include "common/survivor_tracker.h"
#include "dotnet/clr/info.h"
#include "dotnet/clr/profiler.h"
#include "dotnet/clr/runtime.h"
#include "dotnet/metadata/classes.h"
#include "dotnet/metadata/modules.h"

namespace jitscope::dotnet {
namespace {

using runtimes::ObjectState;
using WeakHandle = const ObjectId*;  // The runtime clears it once no finalizer can bring the object back.

// The runtime's own sampler has one rate, and exists from this version on.
constexpr uint64_t kRuntimesInterval = 100 << 10;
constexpr unsigned kFirstWithSampler = 10;

struct Samples {
  std::mutex mutex;  // A collection takes it, so it is never held while calling the runtime.
  runtimes::SurvivorTracker<WeakHandle> survivors;
  std::vector<WeakHandle> dead;  // A collection may not free them.
  std::unordered_map<ClassId, std::string> class_names;
  uint64_t unloads = 0;  // When class_names was last emptied.
  std::mt19937_64 random;
  uint64_t interval = 0;  // Of the objects that we keep, when the runtime samples.
  uint32_t large_size = 0;
};

Immortal<Samples> samples;
constinit std::atomic<bool> is_sampling = false;
pthread_key_t sampler_key;
__attribute__((tls_model("initial-exec"))) thread_local jitscope_sampler* own_sampler = nullptr;

std::string cached_class_name(ClassId type) {
  std::unique_lock lock(samples->mutex);
  if (const uint64_t count = unload_count(); std::exchange(samples->unloads, count) != count)
    samples->class_names.clear();
  if (const auto known = samples->class_names.find(type); known != samples->class_names.end())
    return known->second;
  lock.unlock();
  const std::string name = class_name(type);
  lock.lock();
  return samples->class_names[type] = name;
}

void free_dead_handles() {
  std::unique_lock lock(samples->mutex);
  const std::vector<WeakHandle> dead = std::exchange(samples->dead, {});
  lock.unlock();
  for (const WeakHandle handle : dead) kDestroyHandle(info, handle);
}

void record_object(ObjectId object, ClassId type, uint64_t size, double probability, const void* frame) {
  constexpr int32_t kWeak = 1;
  free_dead_handles();
  const std::string name = cached_class_name(type);
  const bool is_young = size < samples->large_size;
  WeakHandle handle = nullptr;
  const bool is_followed = kCreateHandle(info, object, kWeak, &handle);
  jitscope_allocation allocation{
      .struct_size = sizeof allocation,
      .probability = probability,
      .size = size,
      .address = object,
      .flags = (is_young ? JITSCOPE_IN_NURSERY : 0) | (is_followed ? 0 : JITSCOPE_NOT_FOLLOWED),
      .type = {.class_name = runtimes::name(name),
               .coarse = name == kStringClass ? JITSCOPE_COARSE_STRING : JITSCOPE_COARSE_OBJECT}};
  runtimes::start_stack_above(frame, allocation);
  uint64_t id = 0;
  jitscope_object_allocated(&allocation, &id);
  if (!is_followed) return;
  const std::lock_guard lock(samples->mutex);
  id != 0 ? samples->survivors.add(id, handle, is_young) : samples->dead.push_back(handle);
}

uint64_t aligned(uint64_t size) { return (size + sizeof(ObjectId) - 1) & -sizeof(ObjectId); }

Result on_each_object(void* /*self*/, ObjectId object, ClassId type) {
  if (own_sampler == nullptr) {
    own_sampler = jitscope_sampler_create();
    pthread_setspecific(sampler_key, own_sampler);
  }
  uint64_t size = 0;
  if (own_sampler == nullptr || !kGetObjectSize(info, object, &size)) return 0;
  const void* frame = __builtin_frame_address(0);
  if (const double probability = jitscope_sample(own_sampler, aligned(size)); probability != 0)
    runtimes::guard([&] { record_object(object, type, aligned(size), probability, frame); });
  return 0;
}

// The runtime chooses more objects than we want, so each is kept with the ratio of the two chances.
void on_runtimes_sample(Event& event) {
  event.fields.take(6);  // The kind of heap, and the runtime's instance.
  const ClassId type = event.fields.fixed(8);
  event.skip_text();  // The class's name, in another notation.
  const ObjectId object = event.fields.fixed(8);
  const uint64_t size = aligned(event.fields.fixed(8));
  std::unique_lock lock(samples->mutex);
  const double probability = runtimes::chance_by_bytes(size, samples->interval);
  if (std::generate_canonical<double, 53>(samples->random) *
          runtimes::chance_by_bytes(size, kRuntimesInterval) >=
      probability)
    return;
  lock.unlock();
  record_object(object, type, size, probability, event.frame);
}

bool watch_each_object() {
  set_callback(Callback::object_allocated, on_each_object);
  const auto destroy = [](void* /*sampler*/) {
    jitscope_sampler_destroy(std::exchange(own_sampler, nullptr));
  };
  return pthread_key_create(&sampler_key, destroy) == 0 &&
         watch(kAllowWatchingAllocations | kWatchAllocations);
}

}  // namespace

uint64_t sample_allocations(bool is_starting) {
  const std::optional<jitscope_sampling> sampling = runtimes::wanted_sampling();
  if (!sampling) return 0;
  kGetLargeObjectSize(info, &samples->large_size);
  const bool has_sampler = runtime->major >= kFirstWithSampler;
  const bool suits_sampler =
      sampling->mode == JITSCOPE_SAMPLE_BY_BYTES && sampling->interval >= kRuntimesInterval;
  if (is_starting && !(has_sampler && suits_sampler)) {
    is_sampling = watch_each_object();
    return 0;
  }
  if (!has_sampler) {
    jitscope_warn(
        "allocations are not recorded: before .NET 10 they must be asked for as the program starts");
    return 0;
  }
  if (!suits_sampler)
    jitscope_warn("after an attach, .NET samples allocations by bytes, and at most one in 100 KiB");
  samples->interval = suits_sampler ? sampling->interval : kRuntimesInterval;
  samples->random.seed(sampling->seed != 0 ? sampling->seed : now());
  is_sampling = true;
  return kAllocationEvents;
}

void stop_allocations() {
  is_sampling = false;
  {
    const std::lock_guard lock(samples->mutex);
    for (const auto& entry : samples->survivors.all()) samples->dead.push_back(entry.handle);
    samples->survivors.clear(runtimes::Outcome::alive);
  }
  free_dead_handles();
}

void on_allocation_event(Event event) {
  if (event.id == EventId::allocation_sampled && is_sampling) on_runtimes_sample(event);
}

void sweep_samples(Collected collected) {
  if (!is_sampling) return;
  const std::lock_guard lock(samples->mutex);
  samples->dead.reserve(samples->dead.size() + samples->survivors.all().size());
  const auto look = [](WeakHandle handle) {
    if (const ObjectId object = __atomic_load_n(handle, __ATOMIC_RELAXED)) return ObjectState::old(object);
    samples->dead.push_back(handle);
    return ObjectState::dead();
  };
  if (collected.survivors) samples->survivors.sweep_old(look);
  if (collected.young) samples->survivors.sweep_young(look);
  jitscope_heap_collected(0, collected.is_full ? 1 : 0);
}

}  // namespace jitscope::dotnet
