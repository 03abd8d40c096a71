/* A JIT that knows only perf's files. It runs `first` for 200 ms, and then `second` for 100 at the same
 * address. Each argument is something to do: `map`, `dump`, `unmapped`, `cut`, `elsewhere`, or else a library
 * to attach through. */

#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "machine_code.h"

static uint64_t now(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return time.tv_sec * UINT64_C(1000000000) + time.tv_nsec;
}

static bool has(char** words, const char* word) {
  while (*words != NULL && strcmp(*words, word) != 0) ++words;
  return *words != NULL;
}

static FILE* create(const char* lead, const char* ending) {
  char path[64];
  snprintf(path, sizeof path, "%s-%d.%s", lead, (int)getpid(), ending);
  return fopen(path, "w+");
}

static void put(FILE* file, uint64_t value, size_t size) { fwrite(&value, size, 1, file); }

static void write_load(FILE* dump, uint64_t start, const char* name) {
  put(dump, 0, 4);
  put(dump, 56 + strlen(name) + 1 + CODE_SIZE(COUNT_ARGUMENT_DOWN), 4);
  const uint64_t fields[] = {now(CLOCK_MONOTONIC),
                             getpid() * UINT64_C(0x100000001),
                             start,
                             start,
                             CODE_SIZE(COUNT_ARGUMENT_DOWN),
                             name[0]};
  fwrite(fields, sizeof fields, 1, dump);
  fwrite(name, strlen(name) + 1, 1, dump);
  fwrite(COUNT_ARGUMENT_DOWN, CODE_SIZE(COUNT_ARGUMENT_DOWN), 1, dump);
}

__attribute__((noinline)) static void run(void* code, uint64_t ms) {
  const uint64_t end = now(CLOCK_THREAD_CPUTIME_ID) + ms * 1000000;
  while (now(CLOCK_THREAD_CPUTIME_ID) < end) ((void (*)(long))code)(1000000);
}

int main(int count, char** words) {
  void* code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  PUT_CODE((char*)code, COUNT_ARGUMENT_DOWN);
  const uint64_t start = (uint64_t)code + (has(words, "elsewhere") ? 64 : 0);
  printf("%d\n", (int)getpid());

  if (count == 2 && strchr(words[1], '/') != NULL) {
    void* library = dlopen(words[1], RTLD_NOW);
    int (*attach)(const char*, const char*) = library != NULL ? dlsym(library, "jitscope_attach") : NULL;
    return attach != NULL ? attach("late", "1.0") : 1;
  }

  FILE* map = has(words, "map") ? create("/tmp/perf", "map") : NULL;
  FILE* dump = has(words, "dump") ? create("jit", "dump") : NULL;
  if (dump != NULL) {
    const uint32_t header[10] = {0x4a695444, 1, 40, OWN_ELF_MACHINE, 0, (uint32_t)getpid()};
    fwrite(header, sizeof header, 1, dump);
    if (!has(words, "unmapped") && mmap(NULL, 4096, PROT_READ, MAP_PRIVATE, fileno(dump), 0) == MAP_FAILED)
      abort();
  }
  for (int round = 0; round < 2; ++round) {
    const char* name = round == 0 ? "first" : "second";
    /* The jitdump stays in its buffer until the end, and each line of the map comes in two pieces. */
    if (dump != NULL) write_load(dump, start, name);
    if (map != NULL) {
      fprintf(map, "%lx %zx %.2s", start, CODE_SIZE(COUNT_ARGUMENT_DOWN), name);
      fflush(map);
    }
    run(code, round == 0 ? 200 : 100);
    if (map != NULL) fprintf(map, "%s\n", name + 2);
  }
  if (dump != NULL && has(words, "cut")) put(dump, 0, 6);
  if (map != NULL) fclose(map);
  if (dump != NULL) fclose(dump);
  return 0;
}
