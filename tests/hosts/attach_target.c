/* A program to attach to, which knows nothing of jitscope and exits with a message if it notices any harm.
 *
 * Each argument names a worker, as NAME or NAME=NUMBER. Each worker gets a thread, and the last gets the main
 * thread. The words in kSetups instead change the process first. */

#include <dlfcn.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "machine_code.h"

#define CHECK(condition)                                                           \
  do {                                                                             \
    if (!(condition)) {                                                            \
      dprintf(1, "harmed: line %d: %s (errno %d)\n", __LINE__, #condition, errno); \
      _exit(3);                                                                    \
    }                                                                              \
  } while (0)

#define COUNT(array) (sizeof(array) / sizeof *(array))

struct Worker {
  const char* name;
  void (*round)(long number);
  long number;
  volatile long rounds;
};

static struct Worker running[32];
static size_t worker_count;
static volatile unsigned long sink;

static double milliseconds(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static struct timespec duration_of(long ms) { return (struct timespec){ms / 1000, ms % 1000 * 1000000}; }

#define BURN(ms)                                                        \
  for (const double end = milliseconds(CLOCK_THREAD_CPUTIME_ID) + (ms); \
       milliseconds(CLOCK_THREAD_CPUTIME_ID) < end;)                    \
    for (int i = 0; i < 150000; ++i) sink += i

__attribute__((noinline)) static void sixty(void) { BURN(12.3); }
__attribute__((noinline)) static void thirty(void) { BURN(6.15); }
__attribute__((noinline)) static void ten(void) { BURN(2.05); }

static void split(long number) {
  (void)number;
  sixty();
  thirty();
  ten();
}

static void allocate(long number) {
  (void)number;
  unsigned char* volatile blocks[64];
  for (size_t i = 0; i < COUNT(blocks); ++i) *(blocks[i] = malloc(24 + i * 97)) = (unsigned char)i;
  for (size_t i = 0; i < COUNT(blocks); ++i) {
    CHECK(*blocks[i] == i);
    free(blocks[i]);
  }
}

static void load_library(long number) {
  (void)number;
  void* library = dlopen("libresolv.so.2", RTLD_NOW);
  CHECK(library != NULL && dlclose(library) == 0);
}

/* Spins with known values in every register, the flags and the red zone. */
static void hold_registers(long number) {
  (void)number;
  unsigned long given[96];
  unsigned long kept[96] = {0};
  for (size_t i = 0; i < COUNT(given); ++i) given[i] = 0x0123456789abcdefUL * (i + 1);
  unsigned long spins = 5000000;
  errno = 1234;
#ifdef __aarch64__
  /* 64 words go into the vector registers, and 27 into x3 to x30 without x29. */
  register unsigned long count __asm__("x0") = spins;
  register const unsigned long* from __asm__("x1") = given;
  register unsigned long* to __asm__("x2") = kept;
#define GENERAL "3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,30"
  __asm__ volatile(".irp n,0,1,2,29,31," GENERAL
                   "\n ldr q\\n, [x1], 16\n .endr\n"
                   ".irp n," GENERAL
                   "\n ldr x\\n, [x1], 8\n .endr\n"
                   "cmp x0, x0\n"
                   "1: sub x0, x0, 1; cbnz x0, 1b\n"
                   ".irp n,0,1,2,29,31," GENERAL
                   "\n str q\\n, [x2], 16\n .endr\n"
                   ".irp n," GENERAL
                   "\n str x\\n, [x2], 8\n .endr\n"
                   "mrs x0, nzcv"
                   : "+r"(count), "+r"(from), "+r"(to)
                   :
                   : "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13", "x14", "x15",
                     "x16", "x17", "x18", "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27",
                     "x28", "x30", "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7", "v8", "v9", "v10", "v11",
                     "v12", "v13", "v14", "v15", "v16", "v17", "v18", "v19", "v20", "v21", "v22", "v23",
                     "v24", "v25", "v26", "v27", "v28", "v29", "v30", "v31", "memory", "cc");
  const int has_flags = count == 0x60000000; /* Zero and carry. */
#else
  __asm__ volatile(
      "sub $256, %%rsp\n"
      ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n"
      "vmovdqu 32*\\n(%%rsi), %%ymm\\n\n"
      "mov 512+8*\\n(%%rsi), %%rax; mov %%rax, -128+8*\\n(%%rsp)\n"
      ".endr\n"
      ".irp n,8,9,10,11,12,13,14,15\n"
      "mov 576+8*\\n(%%rsi), %%r\\n\n"
      ".endr\n"
      "mov 704(%%rsi), %%rax; mov 712(%%rsi), %%rbx; mov 720(%%rsi), %%rdx\n"
      "stc; std\n"
      "1: dec %%rcx; jnz 1b\n"
      "mov %%rax, 704(%%rdi); mov %%rbx, 712(%%rdi); mov %%rdx, 720(%%rdi)\n"
      ".irp n,8,9,10,11,12,13,14,15\n"
      "mov %%r\\n, 576+8*\\n(%%rdi)\n"
      ".endr\n"
      ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n"
      "vmovdqu %%ymm\\n, 32*\\n(%%rdi)\n"
      "mov -128+8*\\n(%%rsp), %%rax; mov %%rax, 512+8*\\n(%%rdi)\n"
      ".endr\n"
      "pushf; pop %%rcx; cld; vzeroupper; add $256, %%rsp"
      : "+c"(spins)
      : "S"(given), "D"(kept)
      : "rax", "rbx", "rdx", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15", "xmm0", "xmm1", "xmm2",
        "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14",
        "xmm15", "memory", "cc");
  const int has_flags = (spins & 0x401) == 0x401;
#endif
  CHECK(errno == 1234);
  CHECK(memcmp(given, kept, 728) == 0);
  CHECK(has_flags);
}

/* A wait must run to its timeout. A long one prints how long it took. */
#define TIMED(name, has_timed_out)                               \
  static void name(long ms) {                                    \
    struct timespec timeout = duration_of(ms);                   \
    const double start = milliseconds(CLOCK_MONOTONIC);          \
    CHECK(has_timed_out);                                        \
    const double waited = milliseconds(CLOCK_MONOTONIC) - start; \
    CHECK(waited >= (double)ms && timeout.tv_sec >= 0);          \
    if (ms >= 1000) dprintf(1, "waited %.0f\n", waited);         \
  }

static int empty_epoll;
static sem_t never_posted;

static int wait_for_semaphore(long ms) {
  const struct timespec deadline = duration_of((long)milliseconds(CLOCK_REALTIME) + ms + 2);
  return sem_timedwait(&never_posted, &deadline);
}

TIMED(in_nanosleep, nanosleep(&timeout, NULL) == 0)
TIMED(in_poll, poll(NULL, 0, (int)ms) == 0)
TIMED(in_select, pselect(0, NULL, NULL, NULL, &timeout, NULL) == 0)
TIMED(in_epoll, epoll_wait(empty_epoll, &(struct epoll_event){0}, 1, (int)ms) == 0)
TIMED(in_futex, wait_for_semaphore(ms) != 0 && errno == ETIMEDOUT)

static void* do_work(void* ms) {
  BURN((double)(long)ms);
  return NULL;
}

static void run_thread(long ms) {
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, do_work, (void*)ms) == 0 && pthread_join(thread, NULL) == 0);
  in_nanosleep(1);
}

static void start_child(long number) {
  (void)number;
  const pid_t child = fork();
  if (child == 0) {
    allocate(0);
    worker_count == 1 ? exit(7) : _exit(7); /* Another thread may have held the lock of exit. */
  }
  int status = 0;
  CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 7);
  in_nanosleep(5);
}

static volatile long urgent_signals;
static void on_urgent(int number) { urgent_signals += number == SIGURG; }

/* Its handler must get each SIGURG that it sends itself, and no other. The kernel merges one that is sent
 * while a sample is pending, so it may have to send again. */
static void use_urgent(long number) {
  (void)number;
  static int is_installed;
  if (is_installed++ == 0) signal(SIGURG, on_urgent);
  const long before = urgent_signals;
  for (int tries = 0; tries < 2 && urgent_signals == before; ++tries) raise(SIGURG);
  BURN(1);
  CHECK(urgent_signals == before + 1);
}

/* It takes all signals, as a service's signal thread does, and must find none. With 0 it only looks. */
static void wait_for_signals(long ms) {
  sigset_t all;
  sigfillset(&all);
  sigdelset(&all, SIGCHLD);
  pthread_sigmask(SIG_BLOCK, &all, NULL);
  BURN(2);
  const struct timespec timeout = duration_of(ms);
  CHECK(sigtimedwait(&all, NULL, &timeout) < 0 && errno == EAGAIN);
}

enum { kNoFile, kPerfMap, kJitdump };

/* Generates a loop once, names it in one of perf's files, and runs it. */
static void run_jit(long file) {
  static void* code;
  if (code == NULL) {
    code =
        mmap((void*)0x10000000, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    PUT_CODE((char*)code, COUNT_ARGUMENT_DOWN);
    char path[64];
    snprintf(path, sizeof path, file == kPerfMap ? "/tmp/perf-%d.map" : "/tmp/jit-%d.dump", (int)getpid());
    FILE* out = file != kNoFile ? fopen(path, "w") : NULL;
    const unsigned long time = (unsigned long)(milliseconds(CLOCK_MONOTONIC) * 1e6);
    const unsigned long pid = getpid();
    const unsigned long header[] = {0x14a695444, (unsigned long)OWN_ELF_MACHINE << 32 | 40, pid << 32, time,
                                    0};
    const unsigned long load[] = {(56 + sizeof "generated" + CODE_SIZE(COUNT_ARGUMENT_DOWN)) << 32,
                                  time,
                                  pid << 32 | pid,
                                  (unsigned long)code,
                                  (unsigned long)code,
                                  CODE_SIZE(COUNT_ARGUMENT_DOWN),
                                  1};
    if (file == kPerfMap)
      fprintf(out, "%lx %zx generated\n", (unsigned long)code, CODE_SIZE(COUNT_ARGUMENT_DOWN));
    if (file == kJitdump) {
      fwrite(header, sizeof header, 1, out);
      fwrite(load, sizeof load, 1, out);
      fwrite("generated", sizeof "generated", 1, out);
      fwrite(COUNT_ARGUMENT_DOWN, CODE_SIZE(COUNT_ARGUMENT_DOWN), 1, out);
    }
    if (out != NULL) fclose(out);
  }
  ((void (*)(long))code)(1000000);
}

static void on_alarm(int number) { poll(NULL, 0, number > 0 ? 2 : 0); }

/* Mostly asleep in a handler that has interrupted malloc. */
static void sleep_in_handler(long number) {
  static int is_installed;
  if (is_installed++ == 0) {
    signal(SIGALRM, on_alarm);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 2500}, {0, 2500}}, NULL);
  }
  allocate(number);
}

static void stay_in_libc(long number) {
  (void)number;
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&mutex);
}

static volatile int is_signal_wanted;
static void on_user_signal(int number) { sink += number; }

#ifdef SIGNALLING_CALLOC
/* pthread_create calls this, so the signal comes while the thread is diverted. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): glibc's name. */
extern void* __libc_calloc(size_t count, size_t size);
__attribute__((visibility("default"))) void* calloc(size_t count, size_t size) {
  if (is_signal_wanted && gettid() == getpid()) raise(SIGUSR1);
  return __libc_calloc(count, size);
}
#endif

/* `number` says whether the handler asks for a restart. */
static void read_until_signal(long number) {
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_user_signal, .sa_flags = number ? SA_RESTART : 0},
            NULL);
  is_signal_wanted = 1;
  char byte = 0;
  const ssize_t size = read(0, &byte, 1);
  dprintf(1, "%s\n", size < 0 && errno == EINTR ? "interrupted" : "read");
}

/* For each line of input, waits until every other worker has finished a round, and says "ok". The line
 * "exec" runs another program instead. */
static void answer(long number) {
  (void)number;
  char line[16] = "";
  const ssize_t size = read(0, line, sizeof line - 1);
  CHECK(size >= 0);
  if (size == 0) exit(0);
  if (strcmp(line, "exec\n") == 0) execl("/bin/cat", "cat", NULL);
  for (struct Worker* worker = running; worker < running + worker_count; ++worker) {
    for (const long rounds = worker->rounds; worker->round != answer && worker->rounds == rounds;)
      usleep(500);
  }
  dprintf(1, "ok\n");
}

static const struct Worker kWorkers[] = {
    {"split", split},
    {"malloc", allocate},
    {"dlopen", load_library},
    {"registers", hold_registers},
    {"nanosleep", in_nanosleep},
    {"poll", in_poll},
    {"select", in_select},
    {"epoll", in_epoll},
    {"futex", in_futex},
    {"threads", run_thread},
    {"fork", start_child},
    {"urgent", use_urgent},
    {"sigwait", wait_for_signals},
    {"handler", sleep_in_handler},
    {"mutex", stay_in_libc},
    {"read", read_until_signal},
    {"answer", answer},
    {"jit", run_jit},
};

static void filter(long call, unsigned action) {
  struct sock_filter steps[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, action),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){COUNT(steps), steps}) == 0);
}

static void kill_for(long call) { filter(call, SECCOMP_RET_KILL_PROCESS); }
static void refuse(long call) { filter(call, SECCOMP_RET_ERRNO | EPERM); }
static void set_dumpable(long is_dumpable) { prctl(PR_SET_DUMPABLE, is_dumpable); }

static const struct Worker kSetups[] = {
    {"kill-for", kill_for}, {"refuse", refuse}, {"dumpable", set_dumpable}};

static struct Worker find(const struct Worker* table, size_t count, const char* word) {
  const size_t size = strcspn(word, "=");
  for (size_t i = 0; i < count; ++i) {
    if (strlen(table[i].name) == size && strncmp(table[i].name, word, size) == 0)
      return (struct Worker){table[i].name, table[i].round,
                             word[size] == '=' ? strtol(word + size + 1, NULL, 10) : 3};
  }
  return (struct Worker){0};
}

static void* work(void* given) {
  struct Worker* worker = given;
  for (;; ++worker->rounds) worker->round(worker->number);
  return NULL;
}

int main(int argc, char** argv) {
  prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY); /* For machines with Yama. */
  empty_epoll = epoll_create1(EPOLL_CLOEXEC);
  sem_init(&never_posted, 0, 0);
  for (int i = 1; i < argc; ++i) {
    const struct Worker setup = find(kSetups, COUNT(kSetups), argv[i]);
    if (setup.round != NULL) {
      setup.round(setup.number);
    } else {
      running[worker_count] = find(kWorkers, COUNT(kWorkers), argv[i]);
      CHECK(running[worker_count++].round != NULL);
    }
  }
  for (size_t i = 0; i + 1 < worker_count; ++i) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, work, &running[i]) == 0);
  }
  dprintf(1, "ready\n");
  work(&running[worker_count - 1]);
}
