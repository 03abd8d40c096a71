/* Recognises `dotnet` and an application's own host. They export nothing, and load the runtime later. Each is
 * a small C++ program that has the name of the function with which it starts .NET. */

#include "preload/preload.h"

#include <link.h>
#include <stddef.h>
#include <string.h>

extern void unwind_cxx(void) __asm__("__gxx_personality_v0") IF_PRESENT;
extern const char own_runtime __asm__("DotNetRuntimeInfo") IF_PRESENT;

/* The first object is the program. */
static int look_at_program(struct dl_phdr_info* program, size_t size, void* is_host) {
  static const char kEntry[] = "hostfxr_main_startupinfo";
  enum { kLargestHost = 256 << 10 };
  (void)size;
  for (size_t i = 0; i < program->dlpi_phnum; ++i) {
    const ElfW(Phdr)* segment = &program->dlpi_phdr[i];
    if (segment->p_type != PT_LOAD || (segment->p_flags & (PF_R | PF_W)) != PF_R) continue;
    if (segment->p_filesz > kLargestHost) break;
    if (memmem((void*)(program->dlpi_addr + segment->p_vaddr), segment->p_filesz, kEntry, sizeof kEntry) !=
        NULL)
      *(bool*)is_host = true;
  }
  return 1;
}

RECOGNISER static void recognise_dotnet(void) {
  if (unwind_cxx == NULL || !is_invited()) return;
  if (&own_runtime != NULL) {
    record_without_agent((struct Runtime){"dotnet", "", true},
                         "a single-file .NET application gets its agent only from `record --pid`");
    return;
  }
  bool is_host = false;
  dl_iterate_phdr(look_at_program, &is_host);
  if (is_host) start_agent((struct Runtime){"dotnet", "", true}, "dotnet.so", NULL, "jitscope_dotnet_start");
}
