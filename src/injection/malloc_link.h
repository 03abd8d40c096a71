/* The state that the malloc wrappers share with libjitscope. The wrappers own it, and are in a process only
 * under `record --native-allocs`. */
#ifndef JITSCOPE_INJECTION_MALLOC_LINK_H
#define JITSCOPE_INJECTION_MALLOC_LINK_H

#include <stdbool.h> /* NOLINT(modernize-deprecated-headers): C includes this too. */
#include <stddef.h>  /* NOLINT(modernize-deprecated-headers) */
#include <stdint.h>  /* NOLINT(modernize-deprecated-headers) */

#define JITSCOPE_MALLOC_LINK "jitscope_malloc_link"
#define JITSCOPE_MALLOC_LIBRARY "libjitscope-malloc.so"

enum { kBlockHashBits = 16 };

static inline size_t hash_of_block(const void* block) {
  /* NOLINTNEXTLINE(modernize-avoid-c-style-cast) */
  return (uintptr_t)block * UINT64_C(0x9e3779b97f4a7c15) >> (64 - kBlockHashBits);
}

/* None of these changes errno, takes a lock or is a cancellation point. */
struct MallocHooks {
  /* One more than the number of bytes that the calling thread allocates before its next sample. */
  size_t (*draw)(void); /* NOLINT(modernize-redundant-void-arg) */
  /* `function` is the wrapper's name, `frame` its __builtin_frame_address(0), and `callers_sp` its
   * __builtin_dwarf_cfa(). */
  void (*sample)(const void* block, size_t size, const char* function, const void* frame,
                 const void* callers_sp);
  /* Call before the block goes back to the allocator, since another thread can get its address at once.
   * Returns its id, or 0 if it was not sampled. */
  uint64_t (*take)(const void* block);
  /* Call after `take`, with an id other than 0. A realloc that fails does not free the block. */
  void (*settle)(const void* block, uint64_t id, bool is_freed);
};

struct MallocLink {
  /* The library sets this once, atomically. Until then the wrappers only pass calls on. */
  const struct MallocHooks* hooks;
  /* The function to which the malloc wrapper passes its calls. */
  const void* next_malloc;
  /* Makes a lookup in the allocator's own library find the wrappers. Foreign function interfaces look there,
   * as Mono does for [DllImport("libc")], and so do libraries that are loaded with RTLD_DEEPBIND. */
  void (*take_over_lookups)(void); /* NOLINT(modernize-redundant-void-arg) */
  /* How many sampled blocks are alive, by hash_of_block. Most frees need to read only this. */
  uint8_t sampled[1 << kBlockHashBits]; /* NOLINT(modernize-avoid-c-arrays) */
};

#endif
