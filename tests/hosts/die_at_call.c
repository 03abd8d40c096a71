/* Preloaded into the recorder. Kills it just before the step of an attach whose number is in DIE_AT. */

#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>

enum { kPokeData = 5 };

static void take_step(void) {
  static long steps;
  const char* last = getenv("DIE_AT");
  if (last != NULL && ++steps == strtol(last, NULL, 10)) raise(SIGKILL);
}

/* The bootstrap is written a word at a time, so only some of those calls count. */
__attribute__((visibility("default"))) long ptrace(int request, long tid, long address, long data) {
  static long pokes;
  if (request != kPokeData || pokes++ % 64 == 1) take_step();
  return ((__typeof__(ptrace)*)dlsym(RTLD_NEXT, "ptrace"))(request, tid, address, data);
}

__attribute__((visibility("default"))) long sendmsg(int socket, const void* message, int flags) {
  take_step();
  return ((__typeof__(sendmsg)*)dlsym(RTLD_NEXT, "sendmsg"))(socket, message, flags);
}
