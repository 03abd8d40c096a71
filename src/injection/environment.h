/* The environment variables that bring the preload into a process.
 *
 * The recorder adds them for the command. The preload takes them out again before the program starts, so the
 * program sees only its own, and adds them to the environment of each child. */
#ifndef JITSCOPE_INJECTION_ENVIRONMENT_H
#define JITSCOPE_INJECTION_ENVIRONMENT_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Its value is "jitscope/RECORDER_PID/RANDOM,SETTINGS," and then a slash before each name from --program. */
#define JITSCOPE_SESSION_VARIABLE "JITSCOPE_SESSION"

struct Injection {
  const char* session;
  const char* preload;         /* A path with no character that LD_PRELOAD treats specially. */
  const char* malloc_wrappers; /* Likewise; null unless malloc is sampled. */
};

/* None of these three allocates or locks, so the child of a vfork may call them. A null environment is empty.
 */

/* The value of a variable, or null. */
const char* find_variable(char* const* environment, const char* name);

/* The bytes that inject() needs. */
size_t injected_size(char* const* environment, struct Injection injection);

/* Returns `environment` with our variables. The result lies in `room`, and shares the other strings. */
char** inject(char* const* environment, struct Injection injection, void* room);

/* Undoes inject(), and returns the new start of the array. Our variables move to just before that start: the
 * array must keep its end, since some programs look for the auxiliary vector behind it. */
char** withdraw(char** environment, struct Injection injection);

#ifdef __cplusplus
}
#endif

#endif
