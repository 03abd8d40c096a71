/* A profiler of .NET that stands for the user's own. It prints a line at its first compile callback. With
 * SECONDARY set, it lets another profiler be the main one. */

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { kQuery = 0, kCreate = 3, kInitialize = 3, kSetEventMask = 16, kCompiled = 24, kIsSecondary = 97 };
enum { kWatchCompiler = 0x20 };

static void* profiler_table[kIsSecondary + 1];
static void* factory_table[kCreate + 2];
static void** profiler = profiler_table;
static void** factory = factory_table;

static int do_nothing(void) { return 0; }

static int query(void* self, const void* wanted, void** object) {
  (void)wanted;
  *object = self;
  return 0;
}

static int create(void* self, void* outer, const void* wanted, void** object) {
  (void)self;
  (void)outer;
  return query((void*)&profiler, wanted, object);
}

static int initialize(void* self, int (***info)(void*, uint32_t)) {
  (void)self;
  return (*info)[kSetEventMask]((void*)info, kWatchCompiler);
}

static int compiled(void) {
  static int calls;
  if (__atomic_fetch_add(&calls, 1, __ATOMIC_RELAXED) == 0)
    fputs("the user's profiler saw a compile\n", stderr);
  return 0;
}

static int is_secondary(void* self, int* answer) {
  (void)self;
  *answer = getenv("SECONDARY") != NULL;
  return 0;
}

/* NOLINTNEXTLINE(readability-identifier-naming): the runtime looks for this name. */
int DllGetClassObject(const void* type, const void* wanted, void** object) {
  (void)type;
  for (size_t i = 0; i <= kIsSecondary; ++i) profiler_table[i] = (void*)do_nothing;
  for (size_t i = 0; i <= kCreate + 1; ++i) factory_table[i] = (void*)do_nothing;
  profiler_table[kQuery] = factory_table[kQuery] = (void*)query;
  factory_table[kCreate] = (void*)create;
  profiler_table[kInitialize] = (void*)initialize;
  profiler_table[kCompiled] = (void*)compiled;
  profiler_table[kIsSecondary] = (void*)is_secondary;
  return query((void*)&factory, wanted, object);
}
