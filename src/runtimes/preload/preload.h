/* What the preload offers to the files that recognise runtimes. */
#ifndef JITSCOPE_PRELOAD_H
#define JITSCOPE_PRELOAD_H

#include <stdbool.h>

#include "injection/environment.h"
#include "injection/preload_link.h"

/* For the declaration of a function that is null unless the process has it. */
#define IF_PRESENT __attribute__((weak, visibility("default")))

/* For a function that looks for one runtime as the process starts. They all run before native/preload.c's. */
#define RECOGNISER __attribute__((constructor(102)))

struct Runtime {
  const char* name;
  const char* version;
  bool has_perf_map; /* Without an agent it is recorded as a native program, whose perf map is read. */
};

/* Whether the process belongs to a recorded command, and can be recorded. */
bool is_invited(void);

/* What brought the preload here, if the process is invited. */
struct Injection injection(void);

extern __attribute__((visibility("default"))) struct PreloadLink jitscope_preload_link;

/* The function `name` that the preload stands in for; `slot` remembers it. A library's constructor may need
 * it before ours has run. */
void* next_function(void** slot, const char* name);

/* Loads the agent `file` from the preload's folder, calls its `entry` with the version, and returns its
 * handle. If it cannot, it records the process without one and returns null. `package` has the headers that
 * the agent is built from; null if it needs none. */
void* start_agent(struct Runtime runtime, const char* file, const char* package, const char* entry);

/* Says that the process has a runtime, whose agent is there or comes by another way. */
void claim_process(void);
bool is_claimed(void);

/* Samples the process's native code. `reason` says why there is no more, and may be null. */
void record_without_agent(struct Runtime runtime, const char* reason);

#endif
