// The profiler module: turns Mono's events into calls of the C API.

#include <mono/jit/jit.h>
#include <mono/metadata/profiler.h>
#include <pthread.h>

#include <cstring>
#include <jitscope/jitscope.hpp>
#include <string>
#include <utility>

#include "arch/mono_agent/constants.h"
#include "common/awaiters.h"
#include "common/guard.h"
#include "common/symbol_rules.h"
#include "mono/aot_images.h"
#include "mono/calls.h"
#include "mono/compiled_methods.h"
#include "mono/objects/allocations.h"
#include "mono/objects/heap_snapshots.h"
#include "mono/source_lines.h"
#include "mono/trace/trace_events.h"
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

// This also comes for code that is not new, and under several names.
void on_method_ready(MonoProfiler* /*profiler*/, MonoMethod* /*method*/, MonoJitInfo* info) {
  if (info == nullptr || jitscope_is_recording() == 0) return;
  guard([&] {
    if (!announce_lines(info)) announce_if_precompiled(info);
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

void start(const char* version) {
  describe_runtime();
  if (jitscope_attach("mono", version) != JITSCOPE_OK) return;
  runtimes::refuse_awaiters("jitscope does not follow them on Mono");
  enable_lines_for(version);

  MonoProfilerHandle handle = mono_profiler_create(nullptr);
  // Mono frees code only with its chunk: a dynamic method has its own, and a domain's go when it is unloaded.
  // `method_free` comes later, when another thread may have the address already.
  mono_profiler_set_jit_chunk_created_callback(
      handle, [](MonoProfiler* /*profiler*/, const mono_byte* chunk, uintptr_t size) {
        jitscope_chunk_created(reinterpret_cast<uint64_t>(chunk), size);
      });
  mono_profiler_set_jit_chunk_destroyed_callback(
      handle, [](MonoProfiler* /*profiler*/, const mono_byte* chunk) {
        jitscope_chunk_destroyed(reinterpret_cast<uint64_t>(chunk));
      });
  mono_profiler_set_image_unloading_callback(
      handle, [](MonoProfiler* /*profiler*/, MonoImage* image) { forget_lines_of(image); });
  mono_profiler_set_jit_code_buffer_callback(handle, on_buffer);
  mono_profiler_set_jit_done_callback(handle, on_method_ready);
  mono_profiler_set_gc_event_callback(handle, on_gc_event);
  mono_profiler_set_thread_name_callback(handle, on_thread_name);
  offer_snapshots();  // First, so that at shutdown it runs last.
  if (!trace_heap(version)) sample_allocations();
  trace_calls();
}

}  // namespace
}  // namespace jitscope::mono

extern "C" JITSCOPE_API void mono_profiler_init_jitscope(const char* version) {
  jitscope::runtimes::guard([&] { jitscope::mono::start(version); });
}
