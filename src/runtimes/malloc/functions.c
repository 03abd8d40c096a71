/* Stands in for malloc and its relatives. */

#include <malloc.h>
#include <stdlib.h>

#include "malloc/counting.h"

__thread struct Counter counter;

void end_countdown(const void* block, size_t size, const char* function, const void* frame,
                   const void* callers_sp) {
  const struct MallocHooks* library = hooks();
  if (counter.countdown == 0) {
    counter.countdown = library->draw();
    if (count_down(size)) return;
  }
  counter.countdown = library->draw();
  if (block != NULL) library->sample(block, size, function, frame, callers_sp);
  counter.has_counted = true;
}

__attribute__((noinline)) void report_free(const void* block) {
  const uint64_t id = hooks()->take(block);
  if (id != 0) hooks()->settle(block, id, true);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved. */

/* A function of its own, so that malloc needs no frame. */
static __attribute__((noinline)) void* malloc_and_sample(size_t size) {
  void* block = NEXT(malloc)(size);
  end_countdown(block, size, "malloc", __builtin_frame_address(0), __builtin_dwarf_cfa());
  return block;
}

EXPORTED void* malloc(size_t size) {
  return count_down(size) || hooks() == NULL ? NEXT(malloc)(size) : malloc_and_sample(size);
}

EXPORTED void free(void* block) {
  if (may_be_sampled(block)) report_free(block);
  NEXT(free)(block);
}

EXPORTED void* calloc(size_t count, size_t size) {
  ALLOCATE("calloc", count * size, NEXT(calloc)(count, size));
}

INLINE uint64_t begin_resize(const void* block) {
  const uint64_t id = may_be_sampled(block) ? hooks()->take(block) : 0;
  begin_allocation();
  return id;
}

/* A resize counts as a new block and a free, in that order, so a growing buffer never seems to be gone. */
INLINE void* end_resize(const void* block, uint64_t id, void* resized, size_t size, bool is_empty) {
  end_allocation(resized, size, "realloc");
  if (id != 0) hooks()->settle(block, id, resized != NULL || is_empty);
  return resized;
}

EXPORTED void* realloc(void* block, size_t size) {
  if (hooks() == NULL) return NEXT(realloc)(block, size);
  const uint64_t id = begin_resize(block);
  return end_resize(block, id, NEXT(realloc)(block, size), size, size == 0);
}

EXPORTED void* reallocarray(void* block, size_t count, size_t size) {
  if (hooks() == NULL) return NEXT(reallocarray)(block, count, size);
  const uint64_t id = begin_resize(block);
  return end_resize(block, id, NEXT(reallocarray)(block, count, size), count * size, count == 0 || size == 0);
}

EXPORTED int posix_memalign(void** block, size_t alignment, size_t size) {
  if (hooks() == NULL) return NEXT(posix_memalign)(block, alignment, size);
  begin_allocation();
  const int error = NEXT(posix_memalign)(block, alignment, size);
  end_allocation(error == 0 ? *block : NULL, size, "posix_memalign");
  return error;
}

EXPORTED void* aligned_alloc(size_t alignment, size_t size) {
  ALLOCATE("aligned_alloc", size, NEXT(aligned_alloc)(alignment, size));
}

EXPORTED void* memalign(size_t alignment, size_t size) {
  ALLOCATE("memalign", size, NEXT(memalign)(alignment, size));
}

EXPORTED void* valloc(size_t size) { ALLOCATE("valloc", size, NEXT(valloc)(size)); }

EXPORTED void* pvalloc(size_t size) { ALLOCATE("pvalloc", size, NEXT(pvalloc)(size)); }

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
