/* Spends 300 ms in its own code and 300 ms in short system calls, and prints how many of those a signal
 * interrupted, and the clocks of its POSIX timers. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <time.h>
#include <unistd.h>

static char buffer[1 << 20];

__attribute__((noinline)) static void compute(void) {
  for (const clock_t end = clock() + CLOCKS_PER_SEC * 3 / 20; clock() < end;) {
    for (volatile int i = 0; i < 100000; ++i) continue;
  }
}

__attribute__((noinline)) static int call_kernel(void) {
  const int zeros = open("/dev/zero", O_RDONLY);
  const int events = epoll_create1(0);
  int interrupted = 0;
  struct epoll_event event;
  for (const clock_t end = clock() + CLOCKS_PER_SEC * 3 / 10; clock() < end;) {
    interrupted += read(zeros, buffer, sizeof buffer) != sizeof buffer;
    interrupted += epoll_wait(events, &event, 1, 0) < 0 && errno == EINTR;
  }
  return interrupted;
}

int main(void) {
  compute();
  printf("%d\n", call_kernel());
  compute();
  FILE* timers = fopen("/proc/self/timers", "r");
  if (timers == NULL) return 1;
  for (char line[100]; fgets(line, sizeof line, timers) != NULL;) {
    if (strstr(line, "ClockID") != NULL) fputs(line, stdout);
  }
  return fclose(timers);
}
