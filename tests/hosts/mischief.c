/* Preloaded into a recorded runtime, it does what MISCHIEF names once the process has used MISCHIEF_MS of CPU
 * time, and says so on stderr. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* The recorder loads this library too, but not the preload. */
extern const char jitscope_preload_link __attribute__((weak));

static long cpu_ms(void) {
  struct timespec time;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

static void crash(void) {
  signal(SIGSEGV, SIG_DFL);
  volatile char* volatile nowhere = NULL;
  *nowhere = 0; /* NOLINT(clang-analyzer-core.NullDereference) */
}

static void die(void) { kill(getpid(), SIGKILL); }
static void leave(void) { _exit(5); }
static void close_all(void) { close_range(3, ~0U, 0); }
static void kill_recorder(void) { kill(getppid(), SIGKILL); }

static void complain(int number) {
  if (number == SIGURG && write(STDOUT_FILENO, "SIGURG\n", 7) < 0) abort();
}

static void take_over(void) { signal(SIGURG, complain); }

static void exec_program(void) {
  const char* path = getenv("MISCHIEF_PROGRAM");
  /* NOLINTNEXTLINE(clang-analyzer-optin.taint.GenericTaint): the test chooses the program. */
  if (path != NULL) execl(path, path, (char*)NULL);
}

static void replace(void) {
  fcntl(STDOUT_FILENO, F_SETFD, 0); /* Node has it closed on exec. */
  execl("/bin/echo", "echo", "replaced", (char*)NULL);
}

static pid_t clone_raw(void) { return (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0); }

static void fork_often(void) {
  for (int i = 0; i < 10; ++i) {
    const pid_t child = i % 3 == 0 ? fork() : i % 3 == 1 ? _Fork() : clone_raw();
    if (child == 0) {
      while (cpu_ms() < 3) continue;
      _exit(0);
    }
    int status = 0;
    waitpid(child, &status, 0);
    if (child < 0 || status != 0) abort();
  }
}

/* The daemon speaks only when the recorder has gone. */
static void daemonise(void) {
  const pid_t recorder = getppid();
  if (daemon(1, 1) != 0) abort();
  while (kill(recorder, 0) == 0) usleep(10000);
  _exit(write(STDOUT_FILENO, "daemon\n", 7) == 7 ? 0 : 1);
}

static const struct {
  const char* name;
  void (*act)(void);
} kDeeds[] = {{"crash", crash},         {"die", die},
              {"_exit", leave},         {"exec", replace},
              {"close", close_all},     {"kill-recorder", kill_recorder},
              {"take-over", take_over}, {"fork", fork_often},
              {"daemon", daemonise},    {"exec-program", exec_program}};

static size_t deed;
static long due;

static void* wait_and_act(void* unused) {
  while (cpu_ms() < due) usleep(2000);
  dprintf(STDERR_FILENO, "mischief: %s\n", kDeeds[deed].name);
  kDeeds[deed].act();
  return unused;
}

__attribute__((constructor)) static void start(void) {
  const char* name = getenv("MISCHIEF");
  const char* ms = getenv("MISCHIEF_MS");
  if (name == NULL || ms == NULL || &jitscope_preload_link == NULL) return;
  while (strcmp(kDeeds[deed].name, name) != 0) {
    if (++deed == sizeof kDeeds / sizeof *kDeeds) abort();
  }
  due = strtol(ms, NULL, 10);
  if (cpu_ms() >= due) return; /* It has been done, before an exec. */
  pthread_t thread;
  if (pthread_create(&thread, NULL, wait_and_act, NULL) != 0) abort();
}
