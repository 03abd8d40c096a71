/* .NET handles a fault on an alternate stack that has no room for another signal. It blocks its own SIGRTMIN
 * meanwhile, moves to the thread's stack, and then unblocks SIGRTMIN, since the handler may never return. The
 * sample signal must be blocked and unblocked with it. */
#ifndef JITSCOPE_FAULT_MASKS_H
#define JITSCOPE_FAULT_MASKS_H

/* NOLINTBEGIN(modernize-*): this header is C99. */
#include <signal.h>
#include <stdbool.h>

#include "injection/preload_link.h"

/* For the action of SIGSEGV. Returns whether it is such a handler. */
static inline bool block_samples_in(struct sigaction* action) {
  return (action->sa_flags & SA_ONSTACK) != 0 && sigismember(&action->sa_mask, SIGRTMIN) == 1 &&
         sigismember(&action->sa_mask, JITSCOPE_SAMPLE_SIGNAL) == 0 &&
         sigaddset(&action->sa_mask, JITSCOPE_SAMPLE_SIGNAL) == 0;
}

/* For the arguments of pthread_sigmask, in a process that has such a handler. */
static inline const sigset_t* unblocking_samples(int how, const sigset_t* set, sigset_t* copy) {
  if (set == NULL || how != SIG_UNBLOCK || sigismember(set, SIGRTMIN) != 1) return set;
  *copy = *set;
  sigaddset(copy, JITSCOPE_SAMPLE_SIGNAL);
  return copy;
}

/* NOLINTEND(modernize-*) */
#endif
