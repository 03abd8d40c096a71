/* A Mono profiler module that forces a full collection at every Nth allocation: --profile=forced:N */
#include <mono/metadata/mono-gc.h>
#include <mono/metadata/profiler.h>
#include <stdlib.h>
#include <string.h>

static MonoProfilerHandle handle;
static unsigned long interval;
static unsigned long count;

static void on_allocation(MonoProfiler* profiler, MonoObject* object) {
  (void)profiler;
  (void)object;
  if (++count % interval == interval / 2) mono_gc_collect(mono_gc_max_generation());
}

static void on_start(MonoProfiler* profiler) {
  (void)profiler;
  mono_profiler_set_gc_allocation_callback(handle, on_allocation);
}

__attribute__((visibility("default"))) void mono_profiler_init_forced(const char* options) {
  interval = strtoul(strchr(options, ':') + 1, NULL, 10);
  handle = mono_profiler_create(NULL);
  mono_profiler_enable_allocations();
  mono_profiler_set_runtime_initialized_callback(handle, on_start);
}
