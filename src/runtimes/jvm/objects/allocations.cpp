#include "jvm/objects/allocations.h"

#include <atomic>
#include <mutex>
#include <vector>

#include "base/immortal.h"
#include "base/java_names.h"
#include "common/allocations.h"
#include "common/guard.h"
#include "common/survivor_tracker.h"
#include "jvm/engine/generations.h"
#include "jvm/frames/machine_frames.h"
#include "jvm/vm.h"

namespace jitscope::jvm {
namespace {

using runtimes::ObjectState;

struct Samples {
  // A pause takes it, so its holder must make no call that waits for a pause to end, as JNI's do.
  std::mutex mutex;
  runtimes::SurvivorTracker<jweak> survivors;
  std::vector<jweak> dead;  // A pause may not free them. There is always room for all the survivors.
  bool is_marking = false;  // As far as the recording knows.
};

Immortal<Samples> samples;
constinit Tool allocation_tool;
constinit std::atomic<uint64_t> sampling_interval = 0;  // 0 while nothing is sampled.
thread_local bool has_been_sampled = false;
const Generations* generations;
uint64_t jni_offset;  // Of the JNIEnv within a JavaThread.

// A handle is the address of a slot, with a tag in its low bits. ZGC leaves colour bits in an empty slot.
uint64_t object_behind(jweak handle) {
  constexpr uint64_t kTagBits = 3;
  constexpr uint64_t kColourBits = 0xffff;
  const uint64_t object = load(reinterpret_cast<uint64_t>(handle) & ~kTagBits);
  return object > kColourBits ? object : 0;
}

// The stack starts at the method that allocates, above the JVM's allocator and its stub.
void start_stack_in_java(JNIEnv* jni, jitscope_allocation& allocation) {
  Frame frame = last_frame_of(reinterpret_cast<uint64_t>(jni) - jni_offset);
  if (frame.at.sp == 0) return;
  const std::optional<Blob> blob = Blob::find({}, frame.at.pc);
  if (blob && !blob->is_method() && !is_in_interpreter(frame.at.pc))
    frame.at = caller_of_stub(frame, *blob).value_or(frame.at);
  allocation.pc = frame.at.pc;
  allocation.sp = frame.at.sp;
  allocation.fp = frame.at.fp;
}

void free_dead_handles(JNIEnv* jni) {
  std::unique_lock lock(samples->mutex);
  const std::vector<jweak> dead = samples->dead;
  samples->dead.clear();
  lock.unlock();
  for (const jweak handle : dead) jni->DeleteWeakGlobalRef(handle);
}

void record_object(JNIEnv* jni, jobject object, const std::string& type, uint64_t size, uint64_t interval) {
  free_dead_handles(jni);
  const jweak handle = jni->NewWeakGlobalRef(object);
  if (handle == nullptr) return;
  const bool is_young = generations->is_young(object_behind(handle));
  jitscope_allocation allocation{
      .struct_size = sizeof allocation,
      .probability = runtimes::chance_by_bytes(size, interval),
      .size = size,
      .flags = !generations->are_known() ? JITSCOPE_SPACE_UNKNOWN
               : is_young                ? JITSCOPE_IN_NURSERY
                                         : 0,
      .type = {.class_name = runtimes::name(type),
               .coarse = type == "java.lang.String" ? JITSCOPE_COARSE_STRING : JITSCOPE_COARSE_OBJECT}};
  start_stack_in_java(jni, allocation);
  uint64_t id = 0;
  jitscope_object_allocated(&allocation, &id);
  if (id == 0) return jni->DeleteWeakGlobalRef(handle);
  const std::lock_guard lock(samples->mutex);
  const size_t most_dead = samples->dead.size() + samples->survivors.all().size() + 1;
  if (samples->dead.capacity() < most_dead) samples->dead.reserve(2 * most_dead);
  samples->survivors.add(id, handle, is_young);
}

void JNICALL on_sampled_object(jvmtiEnv* tool, JNIEnv* jni, jthread /*thread*/, jobject object, jclass type,
                               jlong size) {
  has_been_sampled = true;
  const uint64_t interval = sampling_interval;
  char* signature = nullptr;
  if (interval == 0 || tool->GetClassSignature(type, &signature, nullptr) != JVMTI_ERROR_NONE) return;
  runtimes::guard([&] {
    if (!runtimes::wanted_sampling()) return stop_allocations(jni);
    record_object(jni, object, java_type_name(signature), size, interval);
  });
  tool->Deallocate(reinterpret_cast<unsigned char*>(signature));
}

// java.lang.Thread has the address of its JavaThread in a field.
bool find_jni_offset(JNIEnv* jni) {
  jthread thread = nullptr;
  if (allocation_tool->GetCurrentThread(&thread) != JVMTI_ERROR_NONE) return false;
  jfieldID field = jni->GetFieldID(jni->GetObjectClass(thread), "eetop", "J");
  jni->ExceptionClear();
  if (field == nullptr) return false;
  jni_offset = reinterpret_cast<uint64_t>(jni) - jni->GetLongField(thread, field);
  return jni_offset < vm->structs.find("JavaThread").value_or(0);
}

// A thread takes up a new interval only at its next sample, which would hide the first megabyte or so of
// `main`.
void reach_first_sample(JNIEnv* jni) {
  constexpr jsize kStep = 16 << 10;
  for (int left = 1024; left > 0 && !has_been_sampled; --left) {
    jni->DeleteLocalRef(jni->NewByteArray(kStep));
    jni->ExceptionClear();
  }
}

}  // namespace

void sample_allocations(JNIEnv* jni) {
  const std::optional<jitscope_sampling> sampling = runtimes::wanted_sampling();
  if (!sampling) return;
  if (generations == nullptr) generations = new Generations(vm->structs);
  const uint64_t interval = runtimes::interval_for("The JVM", *sampling);
  if (!allocation_tool.open({.can_generate_sampled_object_alloc_events = 1},
                            {.SampledObjectAlloc = on_sampled_object}, {JVMTI_EVENT_SAMPLED_OBJECT_ALLOC}) ||
      !find_jni_offset(jni) ||
      allocation_tool->SetHeapSamplingInterval(static_cast<jint>(interval)) != JVMTI_ERROR_NONE) {
    allocation_tool.close();
    jitscope_warn(
        "allocations are not recorded: the JVM's sampler is not available, or another agent has it");
    return;
  }
  reach_first_sample(jni);
  sampling_interval = interval;
}

void stop_allocations(JNIEnv* jni) {
  if (sampling_interval.exchange(0) == 0) return;
  allocation_tool.close();
  {
    const std::lock_guard lock(samples->mutex);
    for (const auto& entry : samples->survivors.all()) samples->dead.push_back(entry.handle);
    samples->survivors.clear(runtimes::Outcome::alive);
    samples->is_marking = false;
  }
  free_dead_handles(jni);
}

void sweep_samples(Marking marking) {
  if (sampling_interval == 0) return;
  const auto look = [](jweak handle) {
    const uint64_t object = object_behind(handle);
    if (object != 0) return generations->is_young(object) ? ObjectState::young() : ObjectState::old(object);
    samples->dead.push_back(handle);
    return ObjectState::dead();
  };
  const std::lock_guard lock(samples->mutex);
  samples->survivors.sweep_old(look);  // G1 frees old objects in minor pauses too.
  samples->survivors.sweep_young(look);
  // The JVM does not say when a concurrent marking starts. So each is dated from the end of the one before,
  // and one that has none before it does not count.
  const bool is_full = marking == Marking::full || (marking == Marking::concurrent && samples->is_marking);
  jitscope_heap_collected(0, is_full ? 1 : 0);
  if (marking != Marking::none) samples->is_marking = marking == Marking::concurrent;
  if (marking == Marking::concurrent) jitscope_heap_marking_started(0);
}

}  // namespace jitscope::jvm
