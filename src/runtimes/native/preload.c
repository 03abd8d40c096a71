/* Decides whether a process that no adapter knows is the user's program. Recording gives it threads, which
 * some tools cannot have (unshare, a browser's sandbox), so the helpers of a program are left alone. */

#include "preload/preload.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Each name has a slash on both sides. What these start is the user's command still. */
static const char kLaunchers[] =
    "/sh/dash/bash/zsh/ksh/mksh/fish/tcsh/busybox/coreutils/env/nice/ionice/chrt/nohup/setsid/stdbuf/time/"
    "timeout/taskset/numactl/setarch/flock/xargs/";

/* These are not recorded, nor what they start. */
static const char kTools[] =
    "/make/gmake/ninja/sudo/su/runuser/setpriv/unshare/nsenter/chroot/bwrap/firejail/strace/ltrace/gdb/lldb/"
    "valgrind.bin/perf/jitscope/";

static bool is_among(const char* name, const char* names) {
  const size_t size = strlen(name);
  for (const char* at = strchr(names, '/'); at != NULL && size > 0; at = strchr(at + 1, '/')) {
    if (strncmp(at + 1, name, size) == 0 && (at[size + 1] == '/' || at[size + 1] == '\0')) return true;
  }
  return false;
}

/* Fills `path` with the process's executable, and returns its last part. */
static const char* program_of(long pid, char path[PATH_MAX]) {
  char link[32];
  snprintf(link, sizeof link, "/proc/%ld/exe", pid);
  const ssize_t size = readlink(link, path, PATH_MAX - 1);
  path[size > 0 ? size : 0] = '\0';
  const char* slash = strrchr(path, '/');
  return slash != NULL ? slash + 1 : path;
}

static long parent_of(long pid) {
  char text[128];
  snprintf(text, sizeof text, "/proc/%ld/stat", pid);
  const int file = open(text, O_RDONLY | O_CLOEXEC);
  if (file < 0) return 0;
  const ssize_t size = read(file, text, sizeof text - 1);
  close(file);
  text[size > 0 ? size : 0] = '\0';
  const char* name_end = strrchr(text, ')');
  return name_end != NULL && strlen(name_end) > 4 ? strtol(name_end + 4, NULL, 10) : 0;
}

static bool is_started_by_launchers(long recorder) {
  char path[PATH_MAX];
  for (long pid = getppid(); pid != recorder; pid = parent_of(pid)) {
    if (pid <= 1 || !is_among(program_of(pid, path), kLaunchers)) return false;
  }
  return true;
}

static bool is_of_the_system(const char* path) {
  static const char* const kFolders[] = {"/bin/", "/sbin/", "/usr/bin/", "/usr/sbin/", "/usr/libexec/"};
  for (size_t i = 0; i < sizeof kFolders / sizeof *kFolders; ++i) {
    if (strncmp(path, kFolders[i], strlen(kFolders[i])) == 0) return true;
  }
  return false;
}

/* Each copy of the library has an ELF note with this owner. */
static int has_library(struct dl_phdr_info* object, size_t size, void* data) {
  (void)size;
  (void)data;
  for (size_t i = 0; i < object->dlpi_phnum; ++i) {
    const ElfW(Phdr)* segment = &object->dlpi_phdr[i];
    const void* notes = (const void*)(object->dlpi_addr + segment->p_vaddr);
    if (segment->p_type == PT_NOTE && memmem(notes, segment->p_memsz, "jitscope", sizeof "jitscope") != NULL)
      return 1;
  }
  return 0;
}

static bool is_wanted(const char* session) {
  const char* pid = strchr(session, '/');
  const char* settings = strchr(session, ',');
  if (pid == NULL || settings == NULL) return false;
  const long recorder = strtol(pid + 1, NULL, 10);
  char path[PATH_MAX];
  const char* name = program_of(getpid(), path);
  if (is_among(name, settings) || is_among(program_invocation_short_name, settings)) return true;
  if (is_among(name, kLaunchers) || is_among(name, kTools)) return false;
  /* A script's grep and sleep are not what it is about, and a host of the C API attaches by itself. */
  return (getppid() == recorder || !is_of_the_system(path)) && is_started_by_launchers(recorder) &&
         dl_iterate_phdr(has_library, NULL) == 0;
}

__attribute__((constructor)) static void recognise_program(void) {
  if (is_claimed() || !is_invited()) return;
  const int saved_errno = errno;
  if (is_wanted(injection().session)) record_without_agent((struct Runtime){"native", ""}, NULL);
  errno = saved_errno;
}
