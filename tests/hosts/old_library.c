/* Stands in for libjitscope.so.0: it has that library's ELF note and the signature of its jitscope_gc_end,
 * and it is the primary copy of its process. */
#include <stdint.h>

__attribute__((used, visibility("hidden"))) struct {
  uint64_t is_primary;
  uint64_t table_size;
  void* table[100]; /* A copy that forwards through this table crashes. */
} old_copy = {1, sizeof old_copy.table, {0}};

__asm__(
    ".pushsection .note.jitscope, \"a\", @note\n"
    ".balign 4\n"
    ".long 9, 4, 1\n"
    ".asciz \"jitscope\"\n"
    ".balign 4\n"
    ".long old_copy - .\n"
    ".popsection");

int jitscope_gc_end(void) { return 1; }
