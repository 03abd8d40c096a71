/* Stands in for the functions of libc that handle or wait for a signal, so that the program and the sampler
 * can both use the sampler's. The library keeps the program's action, and runs it for the program's signals.
 * A heap tracer shares SIGSEGV in the same way. Other signals, and these until they are needed, go straight
 * to libc. */

#include <errno.h>
#include <jitscope/jitscope.h>
#include <signal.h>

#include "injection/fault_masks.h"
#include "preload/preload.h"

static void* next_sigaction;
static void* next_signal;
static void* next_sysv_signal;
static void* next_sigtimedwait;
static void* next_sigwait;
static void* next_pthread_sigmask;
static void* next_sigprocmask;
static bool faults_block_samples;

#define NEXT(name) ((__typeof__(name)*)next_function(&next_##name, #name))

/* dlsym is not safe in a signal handler, or after a fork. */
__attribute__((constructor(101))) static void find_signal_functions(void) {
  jitscope_preload_link.next_sigaction = NEXT(sigaction);
  (void)NEXT(signal);
  (void)NEXT(sysv_signal);
  (void)NEXT(pthread_sigmask);
  (void)NEXT(sigprocmask);
}

static const struct SignalHooks* hooks_for(int number) {
  if (number == SIGSEGV) return __atomic_load_n(&jitscope_preload_link.fault_hooks, __ATOMIC_ACQUIRE);
  return number == JITSCOPE_SAMPLE_SIGNAL
             ? __atomic_load_n(&jitscope_preload_link.signal_hooks, __ATOMIC_ACQUIRE)
             : NULL;
}

/* Returns false if the call should go to libc. */
static bool exchange_handler(int number, sighandler_t* handler, int flags) {
  const struct SignalHooks* hooks = hooks_for(number);
  const struct sigaction action = {.sa_handler = *handler, .sa_flags = flags};
  struct sigaction previous;
  if (hooks == NULL || *handler == SIG_ERR || !hooks->exchange_action(&action, &previous)) return false;
  *handler = previous.sa_handler;
  return true;
}

/* The sampler chooses its stack by the program's action for SIGRTMIN. */
static void reinstall_sample_handler(void) {
  const struct SignalHooks* hooks = hooks_for(JITSCOPE_SAMPLE_SIGNAL);
  struct sigaction programs;
  if (hooks != NULL && hooks->exchange_action(NULL, &programs)) hooks->exchange_action(&programs, NULL);
}

/* A thread that blocks SIGSEGV would be killed at its first write to a page that a heap tracer protects. */
static const sigset_t* without_faults(int how, const sigset_t* set, sigset_t* copy) {
  if (set == NULL || how == SIG_UNBLOCK || hooks_for(SIGSEGV) == NULL) return set;
  *copy = *set;
  sigdelset(copy, SIGSEGV);
  return copy;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved. */

JITSCOPE_API int sigaction(int number, const struct sigaction* action, struct sigaction* previous) {
  const struct SignalHooks* hooks = hooks_for(number);
  struct sigaction copy;
  if (number == SIGSEGV && action != NULL && injection().session != NULL) {
    copy = *action;
    action = &copy;
    if (block_samples_in(&copy)) faults_block_samples = true;
  }
  if (hooks != NULL && hooks->exchange_action(action, previous)) return 0;
  const int result = NEXT(sigaction)(number, action, previous);
  if (result == 0 && action != NULL && number == SIGRTMIN) reinstall_sample_handler();
  return result;
}

JITSCOPE_API sighandler_t signal(int number, sighandler_t handler) {
  return exchange_handler(number, &handler, SA_RESTART) ? handler : NEXT(signal)(number, handler);
}

JITSCOPE_API sighandler_t sysv_signal(int number, sighandler_t handler) {
  return exchange_handler(number, &handler, (int)(SA_RESETHAND | SA_NODEFER))
             ? handler
             : NEXT(sysv_signal)(number, handler);
}

/* signal() has this name in a program that is compiled as strict ISO C. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming) */
JITSCOPE_API sighandler_t __sysv_signal(int number, sighandler_t handler) {
  return sysv_signal(number, handler);
}

JITSCOPE_API int pthread_sigmask(int how, const sigset_t* set, sigset_t* previous) {
  sigset_t copy;
  if (faults_block_samples) set = unblocking_samples(how, set, &copy);
  return NEXT(pthread_sigmask)(how, without_faults(how, set, &copy), previous);
}

JITSCOPE_API int sigprocmask(int how, const sigset_t* set, sigset_t* previous) {
  sigset_t copy;
  return NEXT(sigprocmask)(how, without_faults(how, set, &copy), previous);
}

/* A sample signal is pending before the wait begins, so starting over does not lengthen it. */
JITSCOPE_API int sigtimedwait(const sigset_t* wanted, siginfo_t* info, const struct timespec* timeout) {
  for (siginfo_t own;;) {
    siginfo_t* taken = info != NULL ? info : &own;
    const int number = NEXT(sigtimedwait)(wanted, taken, timeout);
    const struct SignalHooks* hooks = hooks_for(number);
    if (hooks == NULL || !hooks->is_sample(taken)) return number;
  }
}

JITSCOPE_API int sigwaitinfo(const sigset_t* wanted, siginfo_t* info) {
  return sigtimedwait(wanted, info, NULL);
}

JITSCOPE_API int sigwait(const sigset_t* wanted, int* number) {
  if (sigismember(wanted, JITSCOPE_SAMPLE_SIGNAL) != 1) return NEXT(sigwait)(wanted, number);
  int taken = 0;
  while ((taken = sigtimedwait(wanted, NULL, NULL)) < 0) {
    if (errno != EINTR) return errno;
  }
  *number = taken;
  return 0;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
