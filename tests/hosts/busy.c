/* Uses 300 ms of CPU time, and then runs its arguments as a command. It is built as a static executable. */
#include <time.h>
#include <unistd.h>

int main(int count, char** arguments) {
  for (const clock_t end = clock() + CLOCKS_PER_SEC * 3 / 10; clock() < end;) continue;
  return count > 1 ? execv(arguments[1], arguments + 1) : 0;
}
