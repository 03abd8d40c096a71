/* Computes for 100 ms in a function that is called NAME. LETTER gives it a build id of its own. */
#include <time.h>

static void NAME(void) {
  for (const clock_t end = clock() + CLOCKS_PER_SEC / 10; clock() < end;) {
    for (volatile int i = 0; i < 100000 + LETTER; ++i) continue;
  }
}

void run(void) { NAME(); }
