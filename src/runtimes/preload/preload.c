#include "preload/preload.h"

#include <dlfcn.h>
#include <jitscope/jitscope.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "injection/ports.h"

enum { kMaxMessageSize = 1024 };

static void find_beside_preload(const char* file, char path[PATH_MAX]) {
  /* The preload's own path may lead through the recorder's descriptors, which the process can outlive. */
  char resolved[PATH_MAX];
  const char* name = realpath(injection().preload, resolved) != NULL ? resolved : injection().preload;
  const char* slash = strrchr(name, '/');
  snprintf(path, PATH_MAX, "%.*s%s", slash != NULL ? (int)(slash + 1 - name) : 0, name, file);
}

static bool claimed;

void claim_process(void) { claimed = true; }
bool is_claimed(void) { return claimed; }

void record_without_agent(struct Runtime runtime, const char* reason) {
  claim_process();
  char path[PATH_MAX];
  find_beside_preload("../libjitscope.so.1", path);
  void* library = dlopen(path, RTLD_NOW);
  if (library == NULL) {
    fprintf(stderr, "jitscope: cannot record process %d: %s\n", (int)getpid(), dlerror());
    return;
  }
  __typeof__(jitscope_attach)* attach = dlsym(library, "jitscope_attach");
  __typeof__(jitscope_warn_unrecorded)* warn = dlsym(library, "jitscope_warn_unrecorded");
  if (attach(runtime.has_perf_map ? "native" : runtime.name, runtime.version) != JITSCOPE_OK ||
      reason == NULL)
    return;
  char message[kMaxMessageSize];
  snprintf(message, sizeof message, "%s, so only its native code is named", reason);
  warn(message, JITSCOPE_UNRECORDED_EVENTS);
}

static void* load_agent(struct Runtime runtime, const char* file, const char* package) {
  char path[PATH_MAX];
  find_beside_preload(file, path);
  void* agent = dlopen(path, RTLD_NOW);
  if (agent != NULL) return agent;

  const char* error = dlerror();
  char reason[kMaxMessageSize / 2];
  if (!is_agent_ported(file)) {
    snprintf(reason, sizeof reason, "jitscope has no adapter for %s on this architecture", runtime.name);
  } else if (package != NULL && access(path, F_OK) != 0) {
    snprintf(reason, sizeof reason, "this jitscope was built without %s (install %s, and build again)",
             runtime.name, package);
  } else {
    snprintf(reason, sizeof reason, "the agent for %s %s does not load (%s)", runtime.name, runtime.version,
             error);
  }
  record_without_agent(runtime, reason);
  return NULL;
}

void* start_agent(struct Runtime runtime, const char* file, const char* package, const char* entry) {
  claim_process();
  void* agent = load_agent(runtime, file, package);
  void (*start)(const char*) = agent != NULL ? dlsym(agent, entry) : NULL;
  if (start != NULL) start(runtime.version);
  return agent;
}
