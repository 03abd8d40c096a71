/* The worst case for a profiler of malloc: 10 million calls, and no other work. */
#include <stdlib.h>

enum { kLive = 1024, kCalls = 10000000 };

int main(void) {
  static void* blocks[kLive];
  for (unsigned i = 0; i < kCalls; ++i) {
    free(blocks[i % kLive]);
    blocks[i % kLive] = malloc(16 + i % 13 * 16);
  }
  return 0;
}
