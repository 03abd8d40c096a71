#include "malloc/next.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>

#include "malloc/symbols.h"

enum { kFunctionCount = sizeof(struct NextFunctions) / sizeof(void*) };

struct NextFunctions next_functions;

static void* allocate_nothing(void) { return NULL; }

/* A program in C may load C++ later, as a plugin with a private operator new. Ours would take its place, and
 * have nothing to pass the calls to. */
static void hide_wrappers_without_next(void) {
  struct SymbolChange changes[kFunctionCount];
  size_t count = 0;
#define HIDE_IF_MISSING(name) \
  if (next_functions.next_##name == NULL) changes[count++] = (struct SymbolChange){#name, NULL};
  ALL_FUNCTIONS(HIDE_IF_MISSING);
  change_symbols((const void*)allocate_nothing, changes, count);
}

static bool is_in_allocator(const void* function) {
  Dl_info own;
  Dl_info allocator;
  return dladdr(function, &own) != 0 && dladdr(next_functions.next_malloc, &allocator) != 0 &&
         own.dli_fbase == allocator.dli_fbase;
}

/* If another library wraps one of the functions, it must still find the allocator's own. */
static void take_over_lookups(void) {
  struct SymbolChange changes[kFunctionCount];
  size_t count = 0;
#define REDIRECT(name)                             \
  if (is_in_allocator(next_functions.next_##name)) \
    changes[count++] = (struct SymbolChange){#name, (const void*)(name)};
  C_FUNCTIONS(REDIRECT);
  change_symbols(next_functions.next_malloc, changes, count);
}

struct MallocLink jitscope_malloc_link;

void* find_next_functions(void* const* slot) {
  static bool has_begun;
  if (has_begun) return (void*)allocate_nothing;
  has_begun = true;
  const int saved_errno = errno;
#define FIND(name) next_functions.next_##name = dlsym(RTLD_NEXT, #name);
  ALL_FUNCTIONS(FIND);
  /* A lookup that succeeds also clears the error that dlerror would give the program. */
  jitscope_malloc_link.next_malloc = dlsym(RTLD_NEXT, "malloc");
  jitscope_malloc_link.take_over_lookups = take_over_lookups;
  hide_wrappers_without_next();
  errno = saved_errno;
  return *slot != NULL ? *slot : (void*)allocate_nothing;
}

/* For a program that has its own malloc, and so never calls ours. */
__attribute__((constructor)) static void find_at_start(void) {
  if (next_functions.next_malloc == NULL) find_next_functions(&next_functions.next_malloc);
}
