/* Has an allocator built in, which either replaces malloc or works beside it under jemalloc's name. */
#include <stddef.h>
#include <string.h>

static char arena[64 << 20] __attribute__((aligned(16)));
static size_t used;

__attribute__((noinline)) void* je_malloc(size_t size) {
  return arena + __atomic_fetch_add(&used, (size + 15) / 16 * 16, __ATOMIC_RELAXED);
}

#ifdef REPLACES_MALLOC
void* malloc(size_t size) { return je_malloc(size); }
void* calloc(size_t count, size_t size) { return je_malloc(count * size); }
void* realloc(void* block, size_t size) {
  return block != NULL ? memmove(je_malloc(size), block, size) : je_malloc(size);
}
void free(void* block) { (void)block; }
#endif

int main(int count, char** arguments) { return je_malloc(strlen(arguments[count - 1])) == NULL; }
