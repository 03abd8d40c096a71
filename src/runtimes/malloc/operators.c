/* Stands in for operator new and operator delete, since those of jemalloc and tcmalloc do not call malloc and
 * free. Every form takes up to three integers or pointers, so one signature passes on the arguments of all.
 */

#include "malloc/counting.h"

/* NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses,readability-identifier-naming) */

#define STAND_IN_FOR_NEW(name)                                       \
  EXPORTED void* name(size_t size, size_t second, size_t third) {    \
    ALLOCATE("operator new", size, NEXT(name)(size, second, third)); \
  }

#define STAND_IN_FOR_DELETE(name)                                \
  EXPORTED void name(void* block, size_t second, size_t third) { \
    if (may_be_sampled(block)) report_free(block);               \
    NEXT(name)(block, second, third);                            \
  }

NEW_OPERATORS(STAND_IN_FOR_NEW)
DELETE_OPERATORS(STAND_IN_FOR_DELETE)

/* NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses,readability-identifier-naming) */
