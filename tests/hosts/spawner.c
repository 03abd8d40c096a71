/* spawner FUNCTION PROGRAM ARGUMENT: starts a program through that function of libc, with PATH and ONLY=this
 * as its whole environment, and exits as the program does. */
#include <fcntl.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static char* cleared[] = {"PATH=/usr/bin:/bin", "ONLY=this", NULL};
static const char* wanted;

static bool is(const char* function) { return strcmp(wanted, function) == 0; }

static void exec(char** words) {
  if (is("execve") || is("vfork")) execve(words[0], words, cleared);
  if (is("execv")) execv(words[0], words);
  if (is("execvp")) execvp(words[0], words);
  if (is("execvpe")) execvpe(words[0], words, cleared);
  if (is("execl")) execl(words[0], words[0], words[1], (char*)NULL);
  if (is("execlp")) execlp(words[0], words[0], words[1], (char*)NULL);
  if (is("execle")) execle(words[0], words[0], words[1], (char*)NULL, cleared);
  if (is("fexecve")) fexecve(open(words[0], O_RDONLY | O_CLOEXEC), words, cleared);
  if (is("execveat")) execveat(AT_FDCWD, words[0], words, cleared, 0);
  _exit(127);
}

static int through_shell(char** words) {
  char command[4096];
  snprintf(command, sizeof command, "echo \"$0\" 'it'\\''s' $#; '%s' '%s'", words[0], words[1]);
  if (is("system")) return system(command);
  FILE* output = popen(command, "r");
  if (output == NULL) abort();
  for (int letter = 0; (letter = fgetc(output)) != EOF;) putchar(letter);
  return pclose(output);
}

int main(int count, char** arguments) {
  if (count != 4) return 2;
  wanted = arguments[1];
  char** words = arguments + 2;
  environ = cleared;
  if (is("system") || is("popen")) return WEXITSTATUS(through_shell(words));

  pid_t child = 0;
  if (is("posix_spawn") || is("posix_spawnp")) {
    (is("posix_spawn") ? posix_spawn : posix_spawnp)(&child, words[0], NULL, NULL, words, cleared);
  } else {
    /* NOLINTBEGIN(clang-analyzer-*,bugprone-unsafe-functions): programs do use vfork. */
    child = is("vfork") ? vfork() : fork();
    if (child == 0) exec(words);
    /* NOLINTEND(clang-analyzer-*,bugprone-unsafe-functions) */
  }
  int status = 0;
  return waitpid(child, &status, 0) == child ? WEXITSTATUS(status) : 1;
}
