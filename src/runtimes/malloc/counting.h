/* The fast paths that all wrappers share: counting bytes down to the next sample, and checking whether a
 * freed block was sampled. libjitscope does the rest, in capture/allocations/native_sampler.cpp. */
#ifndef JITSCOPE_MALLOC_COUNTING_H
#define JITSCOPE_MALLOC_COUNTING_H

#include "malloc/next.h"

#define INLINE static inline __attribute__((always_inline))

struct Counter {
  size_t countdown; /* An allocation of this size or more is sampled. 0 until the thread's first draw. */
  /* One function of an allocator may call another, as operator new calls malloc. The inner wrapper then
   * counts the block, and sets this so that the outer one does not. */
  bool has_counted;
};

extern __attribute__((visibility("hidden"))) __thread struct Counter counter;

INLINE const struct MallocHooks* hooks(void) {
  return __atomic_load_n(&jitscope_malloc_link.hooks, __ATOMIC_ACQUIRE);
}

/* Returns false if `size` reaches the end of the countdown. The caller must then call end_countdown. */
INLINE bool count_down(size_t size) {
  counter.has_counted = true;
  if (__builtin_expect(size >= counter.countdown, 0)) return false;
  counter.countdown -= size;
  return true;
}

void end_countdown(const void* block, size_t size, const char* function, const void* frame,
                   const void* callers_sp);

/* Put these two around the call of the next function. */
INLINE void begin_allocation(void) { counter.has_counted = false; }

INLINE void* end_allocation(void* block, size_t size, const char* function) {
  if (!counter.has_counted && !count_down(size))
    end_countdown(block, size, function, __builtin_frame_address(0), __builtin_dwarf_cfa());
  return block;
}

/* The body of a wrapper. While nothing is sampled it makes a tail call, so the allocator sees its true
 * caller. */
#define ALLOCATE(function, size, call) \
  if (hooks() == NULL) return call;    \
  begin_allocation();                  \
  return end_allocation(call, size, function)

INLINE bool may_be_sampled(const void* block) {
  return __builtin_expect(
      __atomic_load_n(&jitscope_malloc_link.sampled[hash_of_block(block)], __ATOMIC_RELAXED) != 0, 0);
}

/* Call before a block that may_be_sampled is freed. */
__attribute__((cold)) void report_free(const void* block);

#endif
