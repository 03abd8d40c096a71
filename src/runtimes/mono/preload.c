/* Starts the profiler module. --profile would not reach a program that embeds Mono, and would have to go
 * among the user's own settings. */

#include "preload/preload.h"

#include <stdio.h>
#include <string.h>

extern char* mono_get_runtime_build_info(void) IF_PRESENT;
extern void mono_free(void* memory) IF_PRESENT;
extern void mono_profiler_create(void) IF_PRESENT;

RECOGNISER static void recognise_mono(void) {
  if (mono_get_runtime_build_info == NULL || mono_free == NULL || !is_invited()) return;
  char version[32];
  char* build = mono_get_runtime_build_info();
  snprintf(version, sizeof version, "%.*s", (int)strcspn(build, " "), build);
  mono_free(build);

  const struct Runtime runtime = {"mono", version};
  if (mono_profiler_create != NULL) {
    start_agent(runtime, "libmono-profiler-jitscope.so", "libmono-2.0-dev", "mono_profiler_init_jitscope");
  } else {
    record_without_agent(runtime, "this Mono is older than 5.6, and has another profiler API");
  }
}
