/* A preload that gives each thread the sampler's two timers, at 1,000 Hz and at each scheduler tick, with a
 * handler that does nothing. What that costs is the least that sampling by signals can. */

#include <dlfcn.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

struct Start {
  void* (*function)(void*);
  void* argument;
};

static void ignore(int signal) { (void)signal; }

__attribute__((constructor)) static void start_timer(void) {
  const struct sigaction action = {.sa_handler = ignore, .sa_flags = SA_RESTART | SA_ONSTACK};
  struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                  .size = sizeof event,
                                  .config = PERF_COUNT_SW_CPU_CLOCK,
                                  .sample_period = 1000000,
                                  .exclude_kernel = 1};
  const struct f_owner_ex owner = {F_OWNER_TID, gettid()};
  const int timer = (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
  struct sigevent tick = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGURG, ._sigev_un._tid = gettid()};
  const struct itimerspec each_tick = {{0, 500000}, {0, 500000}};
  timer_t tick_timer = NULL;
  if (sigaction(SIGURG, &action, NULL) != 0 || fcntl(timer, F_SETOWN_EX, &owner) != 0 ||
      fcntl(timer, F_SETSIG, SIGURG) != 0 || fcntl(timer, F_SETFL, O_ASYNC) != 0 ||
      timer_create(CLOCK_THREAD_CPUTIME_ID, &tick, &tick_timer) != 0 ||
      timer_settime(tick_timer, 0, &each_tick, NULL) != 0) {
    perror("cannot start a timer");
    _exit(1);
  }
}

static void* run(void* memory) {
  const struct Start start = *(struct Start*)memory;
  free(memory);
  start_timer();
  return start.function(start.argument);
}

int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*function)(void*),
                   void* argument) {
  __typeof__(pthread_create)* real = dlsym(RTLD_NEXT, "pthread_create");
  struct Start* start = malloc(sizeof *start);
  if (start == NULL) abort();
  *start = (struct Start){function, argument};
  return real(thread, attributes, run, start);
}
