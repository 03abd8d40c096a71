#include "mono/events.h"

#include <pthread.h>

#include <cstring>
#include <jitscope/jitscope.hpp>
#include <utility>

#include "arch/mono_agent/constants.h"
#include "common/guard.h"
#include "common/symbol_rules.h"
#include "mono/compiled_methods.h"
#include "mono/source_lines.h"
#include "mono/trampolines.h"

namespace jitscope::mono {
namespace {

using runtimes::guard;

// The kind of the pause that the calling thread is making, if any.
thread_local const char* pause_kind = nullptr;

void on_buffer(MonoProfiler* /*profiler*/, const mono_byte* start, uint64_t size,
               MonoProfilerCodeBufferType type, const void* data) {
  if (jitscope_is_recording() == 0) return;
  guard([&] {
    if (type == MONO_PROFILER_CODE_BUFFER_METHOD)
      return announce_compiled(static_cast<MonoMethod*>(const_cast<void*>(data)), {start, size});
    announce_trampoline({start, size}, type);
  });
}

void begin_pause(const char* kind, const char* reason) {
  pause_kind = kind;
  jitscope_gc_begin(kind, reason);
}

// The other threads are suspended wherever they were, so this uses only what is safe in a signal handler.
void on_gc_event(MonoProfiler* /*profiler*/, MonoProfilerGCEvent event, uint32_t generation,
                 mono_bool is_serial) {
  static const char* const kMinor = "minor";
  if (event == MONO_GC_EVENT_PRE_STOP_WORLD_LOCKED) {
    begin_pause(generation == 0 ? kMinor : "major",
                generation == 0 || is_serial != 0 ? "stop the world" : "concurrent");
  } else if (event == MONO_GC_EVENT_START && generation != 0 && pause_kind == kMinor) {
    jitscope_gc_end();
    begin_pause("major", "after a minor collection");
  } else if (event == MONO_GC_EVENT_POST_START_WORLD && std::exchange(pause_kind, nullptr) != nullptr) {
    jitscope_gc_end();
  }
}

// Another thread's name reaches the recording through the system, cut to 15 bytes.
void on_thread_name(MonoProfiler* /*profiler*/, uintptr_t thread, const char* name) {
  if (name != nullptr && thread == pthread_self())
    jitscope_name_thread(std::strcmp(name, "Main") == 0 ? "main" : name);
}

// Mono frees code only with its chunk: a dynamic method has its own, and a domain's go when it is unloaded.
// `method_free` comes later, when another thread may have the address already.
void on_chunk_created(MonoProfiler* /*profiler*/, const mono_byte* chunk, uintptr_t size) {
  jitscope_chunk_created(reinterpret_cast<uint64_t>(chunk), size);
}

void on_chunk_destroyed(MonoProfiler* /*profiler*/, const mono_byte* chunk) {
  jitscope_chunk_destroyed(reinterpret_cast<uint64_t>(chunk));
}

void on_image_unloading(MonoProfiler* /*profiler*/, MonoImage* image) { forget_lines_of(image); }

}  // namespace

void describe_runtime() {
  const jitscope_binary binary{.struct_size = sizeof binary,
                               .address = reinterpret_cast<uint64_t>(&mono_profiler_create),
                               .name = "[Mono]"};
  jitscope_binary_added(&binary);
  runtimes::classify(JITSCOPE_ACTIVITY_GC, "",
                     {"sgen_perform_collection", "collect_nursery", "marker_idle_func", "sweep_job_func",
                      "sweep_blocks_job_func", "job_"});
  runtimes::classify(
      JITSCOPE_ACTIVITY_COMPILE, "",
      {"mono_jit_compile_method", "mini_method_compile", "mono_aot_get_method", "mono_aot_plt_resolve"});
  runtimes::explain("throwing exceptions. Throw fewer, or from nearer to the handler",
                    {kThrowFunctions, "mono_handle_exception"});
  runtimes::explain("waiting for locks. Hold them for less time", {"mono_monitor_try_enter_inflated"});
  runtimes::explain(
      "Mono's own code, whose symbols are not installed. On Debian they are in mono-runtime-dbg",
      {"[Mono]", "[inside mono_"});
}

void listen_to_events(MonoProfilerHandle handle, bool is_on, MonoProfilerJitDoneCallback on_done) {
  mono_profiler_set_jit_chunk_destroyed_callback(handle, is_on ? on_chunk_destroyed : nullptr);
  mono_profiler_set_jit_chunk_created_callback(handle, is_on ? on_chunk_created : nullptr);
  mono_profiler_set_image_unloading_callback(handle, is_on ? on_image_unloading : nullptr);
  mono_profiler_set_jit_done_callback(handle, is_on ? on_done : nullptr);
  mono_profiler_set_jit_code_buffer_callback(handle, is_on ? on_buffer : nullptr);
  mono_profiler_set_gc_event_callback(handle, is_on ? on_gc_event : nullptr);
  mono_profiler_set_thread_name_callback(handle, is_on ? on_thread_name : nullptr);
}

}  // namespace jitscope::mono
