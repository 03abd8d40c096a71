/* Takes its arguments as steps: "open PATH", "close", "cd FOLDER", "sh COMMAND", and "run", which calls that
 * function of the open library, or else its own. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void run(void);

int main(int argc, char** argv) {
  void* library = NULL;
  for (int i = 1; i < argc; ++i) {
    const char* step = argv[i];
    if (strncmp(step, "open ", 5) == 0 && (library = dlopen(step + 5, RTLD_NOW)) == NULL) return 1;
    if (strcmp(step, "close") == 0 && dlclose(library) != 0) return 1;
    if (strncmp(step, "cd ", 3) == 0 && chdir(step + 3) != 0) return 1;
    if (strncmp(step, "sh ", 3) == 0 && system(step + 3) != 0) return 1;
    if (strcmp(step, "run") == 0) (library != NULL ? (void (*)(void))dlsym(library, "run") : run)();
  }
  return 0;
}
