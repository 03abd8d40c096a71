#include "mono/objects/allocations.h"

#include <mono/metadata/loader.h>
#include <mono/metadata/profiler.h>
#include <pthread.h>

#include <algorithm>
#include <jitscope/jitscope.hpp>
#include <utility>

#include "common/allocations.h"
#include "common/guard.h"
#include "mono/compiled_methods.h"
#include "mono/objects/followed_objects.h"
#include "mono/objects/object_types.h"

namespace jitscope::mono {
namespace {

struct ThreadState {
  Sampler sampler;
  ObjectTypes types;
};

// Mono allocates while a thread ends, after the destructors of thread_local objects have run.
pthread_key_t thread_key;
__attribute__((tls_model("initial-exec"))) thread_local ThreadState* thread_state = nullptr;

MonoProfilerHandle profiler;
FollowedObjects* followed;

// The oldest generation that the calling thread's pause has collected, until that is reported.
thread_local int collected_generation = -1;

__attribute__((noinline)) void record(MonoObject* object, uint64_t size, double probability,
                                      const void* frame) {
  runtimes::guard([&] {
    announce_due_lines();
    jitscope_allocation allocation = describe(object, size, probability, thread_state->types.of(object));
    runtimes::start_stack_above(frame, allocation);
    uint64_t id = 0;
    jitscope_object_allocated(&allocation, &id);
    if (id != 0) followed->add(object, id, (allocation.flags & JITSCOPE_IN_NURSERY) != 0);
  });
}

void on_allocation(MonoProfiler* /*profiler*/, MonoObject* object) {
  if (thread_state == nullptr) {
    thread_state = new (std::nothrow) ThreadState;
    if (thread_state == nullptr) return;
    pthread_setspecific(thread_key, thread_state);
  }
  const uint64_t size = size_of(object);
  const double probability = thread_state->sampler.sample(size);
  if (probability == 0) return;
  record(object, size, probability, __builtin_frame_address(0));
  asm volatile("");  // The frame must outlast that call.
}

// An operand that looks like one of these only costs its method the inlining.
bool may_allocate(MonoMethod* method) {
  constexpr std::string_view kAllocatingOpcodes = "\x73\x8c\x8d";  // newobj, box and newarr.
  MonoMethodHeader* header = mono_method_get_header(method);
  if (header == nullptr) return false;
  uint32_t size = 0;
  const auto* code = reinterpret_cast<const char*>(mono_method_header_get_code(header, &size, nullptr));
  const bool is_found =
      std::string_view(code, size).find_first_of(kAllocatingOpcodes) != std::string_view::npos;
  mono_metadata_free_mh(header);
  return is_found;
}

// Mono keeps no record of inlined methods, so their objects would go to the caller. It does not inline a
// method that has a hook, and this hook adds no code.
MonoProfilerCallInstrumentationFlags keep_allocators_apart(MonoProfiler* /*profiler*/, MonoMethod* method) {
  return may_allocate(method) ? MONO_PROFILER_CALL_INSTRUMENTATION_EXCEPTION_LEAVE
                              : MONO_PROFILER_CALL_INSTRUMENTATION_NONE;
}

void stop() {
  mono_profiler_set_call_instrumentation_filter_callback(profiler, nullptr);
  mono_profiler_set_gc_allocation_callback(profiler, nullptr);
  mono_profiler_set_gc_event_callback(profiler, nullptr);
}

// Deaths are reported while the world is stopped, so that no object is born between them and the collection.
void on_gc_event(MonoProfiler* /*profiler*/, MonoProfilerGCEvent event, uint32_t generation,
                 mono_bool /*is_serial*/) {
  if (event == MONO_GC_EVENT_START && generation > 0) jitscope_heap_marking_started(0);
  if (event == MONO_GC_EVENT_END)
    collected_generation = std::max(collected_generation, static_cast<int>(generation));
  if ((event == MONO_GC_EVENT_PRE_START_WORLD || event == MONO_GC_EVENT_POST_START_WORLD) &&
      collected_generation >= 0 &&
      followed->sweep(collected_generation > 0, event == MONO_GC_EVENT_POST_START_WORLD)) {
    collected_generation = -1;
  }
  if (event == MONO_GC_EVENT_POST_START_WORLD_UNLOCKED && !runtimes::wanted_sampling()) {
    stop();
    followed->clear();
  }
}

}  // namespace

void sample_allocations() {
  if (!runtimes::wanted_sampling()) return;
  const auto end_thread = [](void* /*state*/) { delete std::exchange(thread_state, nullptr); };
  if (mono_profiler_enable_allocations() == 0 || pthread_key_create(&thread_key, end_thread) != 0) {
    jitscope_warn("allocations are not recorded: Mono had started before its agent");
    return;
  }
  followed = new FollowedObjects;
  profiler = mono_profiler_create(nullptr);
  mono_profiler_set_gc_allocation_callback(profiler, on_allocation);
  mono_profiler_set_gc_event_callback(profiler, on_gc_event);
  mono_profiler_set_call_instrumentation_filter_callback(profiler, keep_allocators_apart);
  ObjectTypes::follow_unloads();
  // What Mono frees as it shuts down was alive to the program's end.
  mono_profiler_set_runtime_shutdown_begin_callback(profiler, [](MonoProfiler* /*profiler*/) { stop(); });
}

}  // namespace jitscope::mono
