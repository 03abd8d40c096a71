/* Spins on one thread. For each line of input, it prints its longest pause since the last, in ms. */

#include <poll.h>
#include <stdio.h>
#include <time.h>

static double milliseconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

int main(void) {
  for (double longest = 0, last = milliseconds();;) {
    for (volatile int i = 0; i < 10000; ++i) continue;
    const double time = milliseconds();
    if (time - last > longest) longest = time - last;
    last = time;
    if (poll(&(struct pollfd){0, POLLIN, 0}, 1, 0) <= 0) continue;
    if (getchar() == EOF) return 0;
    dprintf(1, "%f\n", longest);
    longest = 0;
  }
}
