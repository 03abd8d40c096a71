/* Uses SIGURG in each way that libc offers, while it keeps busy, and prints what it sees. The output must be
 * the same whether or not it is being sampled. */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static volatile sig_atomic_t received;
static volatile sig_atomic_t code;
static sigset_t mask_in_handler;

__attribute__((noinline)) static void spin(void) {
  for (const clock_t end = clock() + CLOCKS_PER_SEC / 20; clock() < end;) {
    for (volatile int i = 0; i < 100000; ++i) continue;
  }
}

static void count(int number) { received += number == SIGURG; }

static void inspect(int number, siginfo_t* info, void* context) {
  (void)context;
  count(number);
  code = info->si_code;
  pthread_sigmask(SIG_SETMASK, NULL, &mask_in_handler);
}

static void report(const char* step) {
  spin();
  struct sigaction now;
  sigaction(SIGURG, NULL, &now);
  printf("%s: received %d, action %s\n", step, (int)received,
         now.sa_handler == SIG_DFL     ? "default"
         : now.sa_handler == SIG_IGN   ? "ignore"
         : now.sa_handler == count     ? "count"
         : now.sa_sigaction == inspect ? "inspect"
                                       : "foreign");
  fflush(stdout);
}

static void* interrupt_often(void* thread) {
  while (pthread_kill(*(pthread_t*)thread, SIGURG) == 0) usleep(5000);
  return NULL;
}

/* Without SA_RESTART, the program's own signal must end a read. */
static void read_until_interrupted(void) {
  int ends[2];
  char byte = 0;
  pthread_t self = pthread_self();
  pthread_t other;
  if (pipe(ends) != 0 || pthread_create(&other, NULL, interrupt_often, &self) != 0) return;
  printf("read interrupted: %d\n", read(ends[0], &byte, 1) < 0 && errno == EINTR);
  pthread_cancel(other);
  pthread_join(other, NULL);
}

static void use_own_timer(void) {
  struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGURG};
  const struct itimerspec soon = {.it_value = {.tv_nsec = 1000000}};
  timer_t timer;
  if (timer_create(CLOCK_MONOTONIC, &event, &timer) == 0) timer_settime(timer, 0, &soon, NULL);
}

static void wait_while_blocked(void) {
  sigset_t urgent;
  sigemptyset(&urgent);
  sigaddset(&urgent, SIGURG);
  pthread_sigmask(SIG_BLOCK, &urgent, NULL);
  spin();
  printf("waiting without a signal: %d\n", sigtimedwait(&urgent, NULL, &(struct timespec){0, 0}));
  spin();
  kill(getpid(), SIGURG);
  siginfo_t info;
  printf("waiting with one: %d", sigwaitinfo(&urgent, &info));
  printf(", code %d\n", info.si_code);
  pthread_sigmask(SIG_UNBLOCK, &urgent, NULL);
}

int main(void) {
  report("at first");
  printf("signal() replaced the default: %d\n", signal(SIGURG, count) == SIG_DFL);
  report("with a handler");
  raise(SIGURG);
  kill(getpid(), SIGURG);
  report("after two signals");

  struct sigaction action = {.sa_sigaction = inspect, .sa_flags = SA_SIGINFO};
  sigaddset(&action.sa_mask, SIGUSR1);
  sigaction(SIGURG, &action, NULL);
  use_own_timer();
  report("after its own timer");
  printf("code %d, blocked %d %d %d\n", (int)code, sigismember(&mask_in_handler, SIGURG),
         sigismember(&mask_in_handler, SIGUSR1), sigismember(&mask_in_handler, SIGUSR2));
  fflush(stdout);
  if (fork() == 0) {
    report("in a child");
    _exit(0);
  }
  wait(NULL);
  wait_while_blocked();

  sysv_signal(SIGURG, count);
  raise(SIGURG);
  raise(SIGURG);
  report("after a handler for one signal");
  signal(SIGURG, SIG_IGN);
  raise(SIGURG);
  report("ignoring");
  sigaction(SIGURG, &action, NULL);
  read_until_interrupted();
  return 0;
}
