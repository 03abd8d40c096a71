/* A profiler module for Mono. It holds up the thread that has compiled a method named Late..., as a busy
 * machine may, while other threads can already run that method. */
#include <fcntl.h>
#include <mono/metadata/profiler.h>
#include <string.h>
#include <unistd.h>

static void on_method_done(MonoProfiler* profiler, MonoMethod* method, MonoJitInfo* info) {
  (void)profiler;
  (void)info;
  const char* name = mono_method_get_name(method);
  /* Mono 6.12 also has this event for the main thread, which only finds the method. */
  if (strncmp(name, "Late", strlen("Late")) != 0 || gettid() == getpid()) return;
  /* The program waits for a file of the method's name, and removes it once it has run the method. */
  close(creat(name, 0600));
  while (access(name, F_OK) == 0) usleep(1000);
}

__attribute__((visibility("default"))) void mono_profiler_init_slow(const char* options) {
  (void)options;
  mono_profiler_set_jit_done_callback(mono_profiler_create(NULL), on_method_done);
}
