/* The allocator's functions that we stand in for, and to which we pass each call. */
#ifndef JITSCOPE_MALLOC_NEXT_H
#define JITSCOPE_MALLOC_NEXT_H

#include <stdbool.h>
#include <stddef.h>

#include "injection/malloc_link.h"

#define EXPORTED __attribute__((visibility("default")))

/* clang-format off */
/* malloc comes first, since a lookup that fails allocates its error message. */
#define C_FUNCTIONS(X)                                                                           \
  X(malloc) X(free) X(calloc) X(realloc) X(reallocarray)                                         \
  X(posix_memalign) X(aligned_alloc) X(memalign) X(valloc) X(pvalloc)

/* The forms of operator new and operator delete, by their symbols. */
#define NEW_OPERATORS(X)                                                                         \
  X(_Znwm) X(_Znam) X(_ZnwmRKSt9nothrow_t) X(_ZnamRKSt9nothrow_t)                                \
  X(_ZnwmSt11align_val_t) X(_ZnamSt11align_val_t)                                                \
  X(_ZnwmSt11align_val_tRKSt9nothrow_t) X(_ZnamSt11align_val_tRKSt9nothrow_t)
#define DELETE_OPERATORS(X)                                                                      \
  X(_ZdlPv) X(_ZdaPv) X(_ZdlPvm) X(_ZdaPvm) X(_ZdlPvRKSt9nothrow_t) X(_ZdaPvRKSt9nothrow_t)      \
  X(_ZdlPvSt11align_val_t) X(_ZdaPvSt11align_val_t)                                              \
  X(_ZdlPvmSt11align_val_t) X(_ZdaPvmSt11align_val_t)                                            \
  X(_ZdlPvSt11align_val_tRKSt9nothrow_t) X(_ZdaPvSt11align_val_tRKSt9nothrow_t)
/* clang-format on */

#define ALL_FUNCTIONS(X) C_FUNCTIONS(X) NEW_OPERATORS(X) DELETE_OPERATORS(X)

#define NEXT_FIELD(name) void* next_##name;
struct NextFunctions {
  ALL_FUNCTIONS(NEXT_FIELD)
};

extern __attribute__((visibility("hidden"))) struct NextFunctions next_functions;
extern EXPORTED struct MallocLink jitscope_malloc_link;

/* Fills next_functions, and returns `*slot`. The first allocation of a process calls it, so there is no
 * second thread yet. If the lookup itself allocates too early, the result is a function that returns null. */
__attribute__((cold)) void* find_next_functions(void* const* slot);

#define NEXT(name)                                        \
  ((__typeof__(name)*)(next_functions.next_##name != NULL \
                           ? next_functions.next_##name   \
                           : find_next_functions(&next_functions.next_##name)))

#endif
