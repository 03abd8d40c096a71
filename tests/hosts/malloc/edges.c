/* Uses malloc where a wrapper could do harm. It prints "ok", or the line of the first check that fails. Its
 * argument is the path of plugin.cpp's library. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? (void)0 : (void)(printf("line %d\n", __LINE__), exit(1)))

static void* (*volatile allocate)(size_t);
static volatile size_t too_much = SIZE_MAX / 2;
static int is_done;
static int has_passed;
static pthread_key_t key;

static void churn(void) {
  for (int i = 0; i < 100; ++i) free(allocate(1000));
}

static void on_thread_end(void* value) {
  free(value);
  churn();
}

static void* work(void* argument) {
  pthread_setspecific(key, malloc(100));
  while (!__atomic_load_n(&is_done, __ATOMIC_RELAXED)) churn();
  return argument;
}

static void* allocate_while_cancelled(void* argument) {
  pthread_cancel(pthread_self());
  for (int i = 0; i < 50; ++i) churn();
  has_passed = 1;
  pthread_testcancel();
  return argument;
}

/* The signal comes from raise, so it interrupts no call of the allocator. */
static void on_signal(int number) {
  (void)number;
  churn();
}

__attribute__((noinline)) void survives_failed_resize(void) {
  char* block = malloc(1 << 20);
  errno = 0;
  CHECK(realloc(block, too_much) == NULL && errno == ENOMEM);
}

__attribute__((noinline)) void in_forked_child(void) { CHECK(malloc(1 << 24) != NULL); }

__attribute__((constructor)) static void before_main(void) {
  allocate = malloc;
  churn();
}

__attribute__((destructor)) static void after_main(void) { churn(); }

int main(int count, char** arguments) {
  CHECK(count == 2 && dlerror() == NULL);
  errno = EDOM;
  churn();
  CHECK(errno == EDOM);
  CHECK(malloc(too_much) == NULL && errno == ENOMEM && calloc(too_much, 8) == NULL);
  survives_failed_resize();

  static char signal_stack[32768];
  sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, NULL);
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_ONSTACK}, NULL);
  raise(SIGUSR1);

  pthread_t threads[3];
  pthread_create(&threads[0], NULL, allocate_while_cancelled, NULL);
  pthread_join(threads[0], NULL);
  CHECK(has_passed);

  pthread_key_create(&key, on_thread_end);
  pthread_attr_t small_stack;
  pthread_attr_init(&small_stack);
  pthread_attr_setstacksize(&small_stack, 32768);
  for (int i = 0; i < 3; ++i) CHECK(pthread_create(&threads[i], &small_stack, work, NULL) == 0);
  for (int i = 0; i < 10; ++i) {
    void* inherited = malloc(1 << 16);
    const pid_t child = fork();
    free(inherited);
    if (child == 0) {
      in_forked_child();
      _exit(0);
    }
    int status = -1;
    CHECK(waitpid(child, &status, 0) == child && status == 0);

    void* plugin = dlopen(arguments[1], RTLD_NOW | RTLD_LOCAL);
    CHECK(plugin != NULL);
    int (*use_new)(void) = (int (*)(void))dlsym(plugin, "use_new");
    CHECK(use_new() == 1 && dlclose(plugin) == 0);
  }
  __atomic_store_n(&is_done, 1, __ATOMIC_RELAXED);
  for (int i = 0; i < 3; ++i) pthread_join(threads[i], NULL);
  puts("ok");
  return 0;
}
