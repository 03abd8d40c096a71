/* The state that the preload shares with libjitscope. The preload owns it. The library looks it up with
 * dlsym, because a host may run without the preload. */
#ifndef JITSCOPE_INJECTION_PRELOAD_LINK_H
#define JITSCOPE_INJECTION_PRELOAD_LINK_H

#include <signal.h>  /* NOLINT(modernize-deprecated-headers): C includes this too. */
#include <stdbool.h> /* NOLINT(modernize-deprecated-headers) */

#define JITSCOPE_PRELOAD_LINK "jitscope_preload_link"

/* Ignored by default, so it is harmless after exec, and pending ones merge instead of overflowing a queue.
 * V8's and most other profilers use SIGPROF. */
#define JITSCOPE_SAMPLE_SIGNAL SIGURG

/* How the sampler, or a heap tracer, shares its signal with the program. Both functions are safe in a signal
 * handler. */
struct SignalHooks {
  /* Replaces sigaction. Returns false if the call should go to the kernel after all. */
  bool (*exchange_action)(const struct sigaction* action, struct sigaction* previous);
  bool (*is_sample)(const siginfo_t* info);
};

/* How the sampler learns of a thread or a process as it starts. */
struct ThreadHooks {
  /* On the thread that creates another. */
  bool (*wants_next)(void); /* NOLINT(modernize-redundant-void-arg) */
  /* On the new thread, before its routine. */
  void (*on_start)(void); /* NOLINT(modernize-redundant-void-arg) */
  /* Before a program is started. Safe in a signal handler, and in the child of a vfork. */
  void (*on_child)(void); /* NOLINT(modernize-redundant-void-arg) */
};

struct PreloadLink {
  /* The value of the session variable, which is no longer in the environment; null if there was none. */
  const char* session;
  /* The real sigaction, which the preload interposes. */
  int (*next_sigaction)(int signal, const struct sigaction* action, struct sigaction* previous);
  /* The library sets these, atomically. */
  const struct SignalHooks* signal_hooks;
  const struct ThreadHooks* thread_hooks;
  /* The preload counts calls of dlclose here, atomically. */
  unsigned long closed_libraries;
  /* A heap tracer sets this, atomically, to keep its handler of SIGSEGV before the program's. */
  const struct SignalHooks* fault_hooks;
};

#endif
