/* Takes the recorder's variables out of the environment before the program can see them. They would change
 * what it does: tools copy their environment into what they build, and Deno starts no child with LD_PRELOAD.
 */

#include <dlfcn.h>
#include <errno.h>
#include <jitscope/jitscope.h>
#include <string.h>
#include <unistd.h>

#include "injection/malloc_link.h"
#include "preload/preload.h"

extern const char* gnu_get_libc_version(void) IF_PRESENT;
extern struct MallocLink jitscope_malloc_link IF_PRESENT;

struct PreloadLink jitscope_preload_link;

static const char* own_path;
static const char* wrappers_path;

/* For a program that is started without our ASAN_OPTIONS; see injection/environment.c. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming) */
JITSCOPE_API const char* __asan_default_options(void) { return "verify_asan_link_order=0"; }

__attribute__((constructor(101))) static void take_session(void) {
  const char* session = find_variable(environ, JITSCOPE_SESSION_VARIABLE);
  Dl_info own;
  if (own_path != NULL || session == NULL || dladdr((void*)take_session, &own) == 0) return;
  const int saved_errno = errno;
  own_path = own.dli_fname;
  if (&jitscope_malloc_link != NULL && dladdr(&jitscope_malloc_link, &own) != 0)
    wrappers_path = own.dli_fname;
  /* A program that sets its title may overwrite the original. */
  jitscope_preload_link.session = strdup(session);
  environ = withdraw(environ, (struct Injection){session, own_path, wrappers_path});
  errno = saved_errno;
}

bool is_invited(void) {
  take_session(); /* A library's constructor may start an engine before ours has run. */
  /* Our library needs glibc. A program that is linked to musl only passes the session on to its children. */
  return jitscope_preload_link.session != NULL && gnu_get_libc_version != NULL;
}

struct Injection injection(void) {
  return (struct Injection){jitscope_preload_link.session, own_path, wrappers_path};
}

void* next_function(void** slot, const char* name) {
  void* function = __atomic_load_n(slot, __ATOMIC_RELAXED);
  if (function == NULL) __atomic_store_n(slot, function = dlsym(RTLD_NEXT, name), __ATOMIC_RELAXED);
  return function;
}
