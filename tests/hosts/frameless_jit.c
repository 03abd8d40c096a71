/* A JIT whose code keeps no frame pointer, and says in its jitdump how to unwind it. Two pieces of code with
 * frames of different sizes take turns at one address. */

#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "machine_code.h"

typedef void (*Code)(void (*)(void));

static uint64_t now(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return time.tv_sec * UINT64_C(1000000000) + time.tv_nsec;
}

static void put(FILE* file, uint64_t value, size_t size) { fwrite(&value, size, 1, file); }

static void begin_record(FILE* dump, uint32_t type, size_t size) {
  put(dump, type, 4);
  put(dump, 16 + size, 4);
  put(dump, now(CLOCK_MONOTONIC), 8);
}

static void compile(FILE* dump, void* place, const char* name, uint8_t frame) {
#ifdef __aarch64__
  /* stp x29, x30, [sp, -frame]!; mov x29, 0; blr x0; ldp x29, x30, [sp], frame; ret */
  const uint32_t slots = frame / 8;
  const uint32_t code[] = {0xa9807bfd | (128 - slots) << 15, 0xd280001d, 0xd63f0000, 0xa8c07bfd | slots << 15,
                           0xd65f03c0};
  const uint8_t cie[24] = {20, 0, 0, 0, 0, 0, 0, 0, 1, 'z', 'R', 0, 4, 0x78, 30, 1, 0x1b, 0x0c, 31};
  const uint8_t steps[16] = {0, 0x41, 0x0e, frame, 0x9d, slots, 0x9e, slots - 1, 0x43, 0x0e, 0, 0xdd, 0xde};
#else
  /* push %rbp; sub $frame,%rsp; xor %ebp,%ebp; call *%rdi; add $frame,%rsp; pop %rbp; ret */
  const uint8_t code[] = {0x55, 0x48, 0x83, 0xec, frame, 0x31, 0xed, 0xff,
                          0xd7, 0x48, 0x83, 0xc4, frame, 0x5d, 0xc3};
  const uint8_t cie[24] = {20, 0, 0,    0,  0, 0,    0,    0, 1, 'z',  'R',
                           0,  1, 0x78, 16, 1, 0x1b, 0x0c, 7, 8, 0x90, 1};
  /* After the size of the augmentation: where the caller's frame is after each instruction that moves it. */
  const uint8_t steps[16] = {0,          0x41, 0x0e, 16, 0x86, 2,    0x44, 0x0e,
                             16 + frame, 0x48, 0x0e, 16, 0x41, 0x0e, 8,    0xc6};
#endif
  const int32_t padded = (sizeof code + 7) / 8 * 8;
  const int32_t fde[] = {28, 28, -padded - 32, sizeof code};
  const int32_t header[] = {0x3b031b01, -64, 1, -padded - 60, -36};
  memcpy(place, code, sizeof code);
  __builtin___clear_cache(place, (char*)place + sizeof code);

  begin_record(dump, 4, 24 + 80);
  put(dump, 80, 8);
  put(dump, sizeof header, 8);
  put(dump, 0, 8);
  fwrite(cie, sizeof cie, 1, dump);
  fwrite(fde, sizeof fde, 1, dump);
  fwrite(steps, sizeof steps, 1, dump);
  put(dump, 0, 4);
  fwrite(header, sizeof header, 1, dump);

  const uint64_t load[] = {getpid() * UINT64_C(0x100000001), (uint64_t)place, (uint64_t)place, sizeof code,
                           frame};
  begin_record(dump, 0, sizeof load + strlen(name) + 1 + sizeof code);
  fwrite(load, sizeof load, 1, dump);
  fwrite(name, strlen(name) + 1, 1, dump);
  fwrite(code, sizeof code, 1, dump);
  fflush(dump);
}

static void spin(void) {
  for (volatile int i = 0; i < 1000000; ++i) {
  }
}

__attribute__((noinline)) static void run(Code code, uint64_t ms) {
  for (const uint64_t end = now(CLOCK_THREAD_CPUTIME_ID) + ms * 1000000; now(CLOCK_THREAD_CPUTIME_ID) < end;)
    code(spin);
}

int main(void) {
  char path[32];
  snprintf(path, sizeof path, "jit-%d.dump", (int)getpid());
  FILE* dump = fopen(path, "w");
  if (dump == NULL) return 1;
  const uint32_t header[10] = {0x4a695444, 1, 40, OWN_ELF_MACHINE, 0, (uint32_t)getpid()};
  fwrite(header, sizeof header, 1, dump);
  void* place = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (int round = 0; round < 2; ++round) {
    compile(dump, place, round == 0 ? "small" : "large", round == 0 ? 16 : 80);
    usleep(700000); /* For the recorder to read it. */
    run((Code)place, 200);
  }
  return fclose(dump);
}
