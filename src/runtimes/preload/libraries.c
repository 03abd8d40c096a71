/* Stands in for dlclose, since the next library can have the same name, address and size. */

#include <dlfcn.h>
#include <jitscope/jitscope.h>

#include "preload/preload.h"

static void* next_dlclose;

JITSCOPE_API int dlclose(void* handle) {
  __typeof__(dlclose)* close_library = next_function(&next_dlclose, "dlclose");
  const int result = close_library(handle);
  __atomic_add_fetch(&jitscope_preload_link.closed_libraries, 1, __ATOMIC_RELEASE);
  return result;
}
