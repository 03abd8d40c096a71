/* Stands in for each function of libc that starts a program, and adds our variables to the environment that
 * it gets. So a child is recorded whatever environment its parent gives it.
 *
 * The exec functions may run in the child of a vfork or in a signal handler, so they use only the stack. */

#include <alloca.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <jitscope/jitscope.h>
#include <limits.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "preload/preload.h"

static void* next_execve;
static void* next_execvpe;
static void* next_fexecve;
static void* next_posix_spawn;
static void* next_posix_spawnp;
static void* next_system;
static void* next_popen;

#define NEXT(name) ((__typeof__(name)*)next_function(&next_##name, #name))

/* dlsym takes a lock, which another thread may hold when the program forks. */
__attribute__((constructor(101))) static void find_exec_functions(void) {
  (void)NEXT(execve);
  (void)NEXT(execvpe);
  (void)NEXT(fexecve);
}

static bool is_32_bit_file(int file) {
  unsigned char start[EI_NIDENT];
  return pread(file, start, sizeof start, 0) == sizeof start && memcmp(start, ELFMAG, SELFMAG) == 0 &&
         start[EI_CLASS] == ELFCLASS32;
}

/* `path` may be empty, for the file that `folder` has open. */
static bool is_32_bit(int folder, const char* path) {
  struct stat status;
  if (path[0] == '\0') return is_32_bit_file(folder);
  if (fstatat(folder, path, &status, 0) != 0 || !S_ISREG(status.st_mode)) return false;
  /* The system calls themselves, since libc's are cancellation points. */
  const int file = (int)syscall(SYS_openat, folder, path, O_RDONLY | O_CLOEXEC);
  const bool result = file >= 0 && is_32_bit_file(file);
  if (file >= 0) syscall(SYS_close, file);
  return result;
}

static bool is_32_bit_on_path(const char* name) {
  if (strchr(name, '/') != NULL) return is_32_bit(AT_FDCWD, name);
  const char* folders = find_variable(environ, "PATH");
  if (folders == NULL) folders = "/bin:/usr/bin";
  if (strlen(name) > NAME_MAX) return false;
  char* path = alloca(strnlen(folders, PATH_MAX) + NAME_MAX + sizeof "/");
  for (;;) {
    const char* colon = strchr(folders, ':');
    const size_t size = colon != NULL ? (size_t)(colon - folders) : strlen(folders);
    if (size <= PATH_MAX) {
      stpcpy(stpcpy(mempcpy(path, folders, size), size > 0 ? "/" : ""), name);
      if (access(path, X_OK) == 0) return is_32_bit(AT_FDCWD, path);
    }
    if (colon == NULL) return false;
    folders = colon + 1;
  }
}

/* An environment that has a session already is for another recorder. The loader would complain on stderr if
 * it could not read the preload, as in another root or for another user. */
static bool should_inject(char* const* environment) {
  return injection().session != NULL && find_variable(environment, JITSCOPE_SESSION_VARIABLE) == NULL &&
         access(injection().preload, R_OK) == 0;
}

static void announce_child(void) {
  const struct ThreadHooks* hooks = __atomic_load_n(&jitscope_preload_link.thread_hooks, __ATOMIC_ACQUIRE);
  if (hooks != NULL) hooks->on_child();
}

/* The result lasts until the calling function returns. The loader of a 32-bit program would complain too. */
#define FOR_CHILD(environment, is_32_bit)                                                                    \
  (announce_child(), should_inject(environment) && !(is_32_bit)                                              \
                         ? inject(environment, injection(), alloca(injected_size(environment, injection()))) \
                         : (char**)(environment))

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved. */

JITSCOPE_API int execve(const char* path, char* const* arguments, char* const* environment) {
  char** given = FOR_CHILD(environment, is_32_bit(AT_FDCWD, path));
  return NEXT(execve)(path, arguments, given);
}

JITSCOPE_API int execvpe(const char* name, char* const* arguments, char* const* environment) {
  char** given = FOR_CHILD(environment, is_32_bit_on_path(name));
  return NEXT(execvpe)(name, arguments, given);
}

JITSCOPE_API int fexecve(int file, char* const* arguments, char* const* environment) {
  char** given = FOR_CHILD(environment, is_32_bit_file(file));
  return NEXT(fexecve)(file, arguments, given);
}

JITSCOPE_API int execveat(int folder, const char* path, char* const* arguments, char* const* environment,
                          int flags) {
  char** given = FOR_CHILD(environment, is_32_bit(folder, path));
  return (int)syscall(SYS_execveat, folder, path, arguments, given, flags);
}

/* Inside libc, these do not come back through the functions above. */

JITSCOPE_API int execv(const char* path, char* const* arguments) { return execve(path, arguments, environ); }

JITSCOPE_API int execvp(const char* name, char* const* arguments) {
  return execvpe(name, arguments, environ);
}

static int exec_list(__typeof__(execve)* exec, const char* file, const char* first, va_list rest,
                     bool has_environment) {
  va_list counting;
  va_copy(counting, rest);
  size_t count = 0;
  for (const char* next = first; next != NULL; next = va_arg(counting, const char*)) ++count;
  va_end(counting);

  char** arguments = (char**)alloca((count + 1) * sizeof(char*));
  arguments[0] = (char*)first;
  for (size_t i = 1; i <= count; ++i) arguments[i] = va_arg(rest, char*);
  return exec(file, arguments, has_environment ? va_arg(rest, char**) : environ);
}

#define EXEC_LIST(name, exec, has_environment)                              \
  JITSCOPE_API int name(const char* file, const char* first, ...) {         \
    va_list rest;                                                           \
    va_start(rest, first);                                                  \
    const int result = exec_list(exec, file, first, rest, has_environment); \
    va_end(rest);                                                           \
    return result;                                                          \
  }

EXEC_LIST(execl, execve, false)
EXEC_LIST(execle, execve, true)
EXEC_LIST(execlp, execvpe, false)

JITSCOPE_API int posix_spawn(pid_t* child, const char* path, const posix_spawn_file_actions_t* actions,
                             const posix_spawnattr_t* attributes, char* const* arguments,
                             char* const* environment) {
  char** given = FOR_CHILD(environment, is_32_bit(AT_FDCWD, path));
  return NEXT(posix_spawn)(child, path, actions, attributes, arguments, given);
}

JITSCOPE_API int posix_spawnp(pid_t* child, const char* name, const posix_spawn_file_actions_t* actions,
                              const posix_spawnattr_t* attributes, char* const* arguments,
                              char* const* environment) {
  char** given = FOR_CHILD(environment, is_32_bit_on_path(name));
  return NEXT(posix_spawnp)(child, name, actions, attributes, arguments, given);
}

static void write_quoted(FILE* out, const char* text) {
  fputs(" '", out);
  for (; *text != '\0'; ++text) *text == '\'' ? fputs("'\\''", out) : fputc(*text, out);
  fputc('\'', out);
}

/* system() and popen() give their shell the program's environment, and other threads may be reading that. So
 * their shell exports our variables and replaces itself by another. Null if the command should run as it is.
 */
static char* command_for_child(const char* command) {
  announce_child();
  char* text = NULL;
  size_t size = 0;
  FILE* out = command != NULL && should_inject(environ) ? open_memstream(&text, &size) : NULL;
  if (out == NULL) return NULL;
  fputs("export", out);
  char** given = inject(environ, injection(), alloca(injected_size(environ, injection())));
  for (char** own = environ; *given != NULL; ++given) {
    const char* earlier = own != NULL && *own != NULL ? *own++ : NULL;
    if (*given != earlier) write_quoted(out, *given);
  }
  fputs("; exec /bin/sh -c --", out);
  write_quoted(out, command);
  fputs(" sh", out);
  if (fclose(out) == 0) return text;
  free(text);
  return NULL;
}

JITSCOPE_API int system(const char* command) {
  char* given = command_for_child(command);
  const int status = NEXT(system)(given != NULL ? given : command);
  free(given);
  return status;
}

JITSCOPE_API FILE* popen(const char* command, const char* mode) {
  char* given = command_for_child(command);
  FILE* stream = NEXT(popen)(given != NULL ? given : command, mode);
  free(given);
  return stream;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
