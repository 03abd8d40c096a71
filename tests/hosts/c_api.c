/* Built as strict C99. Prints the status of calls with good and bad arguments. */
#include <jitscope/jitscope.h>
#include <stdio.h>
#include <string.h>

int main(void) {
  const jitscope_position backwards[] = {{8, 1, 1, 0}, {4, 2, 1, 0}};
  jitscope_code code;
  memset(&code, 0, sizeof code);
  code.struct_size = sizeof code;
  code.start = 0x1000;
  code.size = 16;

  printf("before=%d ", jitscope_code_added(&code));
  printf("attach=%d ", jitscope_attach("c", NULL));
  printf("recording=%d ", jitscope_is_recording());
  printf("good=%d ", jitscope_code_added(&code));
  printf("null=%d ", jitscope_code_added(NULL));
  code.positions = backwards;
  code.position_count = 2;
  printf("unsorted=%d ", jitscope_code_added(&code));
  printf("empty=%d ", jitscope_code_removed(0x1000, 0));
  printf("wrapping=%d\n", jitscope_code_moved(0x1000, UINT64_MAX, 16));
  jitscope_gc_begin("minor", "early");
  jitscope_gc_end();
  jitscope_gc_begin("major", "early");
  jitscope_gc_end("late");
  return 0;
}
