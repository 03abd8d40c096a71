/* Stands in for pthread_create, so that a thread is sampled from its first instruction. */

#include <dlfcn.h>
#include <jitscope/jitscope.h>
#include <pthread.h>
#include <stdlib.h>

#include "preload/preload.h"

static void* next_pthread_create;
static bool is_outermost;

struct Start {
  void* (*routine)(void*);
  void* argument;
  const struct ThreadHooks* hooks;
};

/* The routine is a tail call, so this leaves no frame in the thread's stacks. */
static void* begin_thread(void* given) {
  const struct Start start = *(struct Start*)given;
  free(given);
  start.hooks->on_start();
  return start.routine(start.argument);
}

static int create_thread(pthread_t* thread, const pthread_attr_t* attributes, void* (*routine)(void*),
                         void* argument) {
  __typeof__(pthread_create)* create = next_function(&next_pthread_create, "pthread_create");
  const struct ThreadHooks* hooks = __atomic_load_n(&jitscope_preload_link.thread_hooks, __ATOMIC_ACQUIRE);
  struct Start* start = hooks != NULL && is_outermost && hooks->wants_next() ? malloc(sizeof *start) : NULL;
  if (start == NULL) return create(thread, attributes, routine, argument);
  *start = (struct Start){routine, argument, hooks};
  const int error = create(thread, attributes, begin_thread, start);
  if (error != 0) free(start);
  return error;
}

/* NOLINTNEXTLINE(readability-redundant-declaration) */
JITSCOPE_API __typeof__(pthread_create) pthread_create __attribute__((alias("create_thread")));

/* A sanitizer that wraps this function too must set a thread up before anything else runs on it. */
__attribute__((constructor(101))) static void look_for_outer_wrapper(void) {
  is_outermost = dlsym(RTLD_DEFAULT, "pthread_create") == (void*)create_thread;
}
