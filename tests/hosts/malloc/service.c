/* Serves requests with a table that fills once, a cache that evicts, and short-lived buffers. With the
 * argument `leak`, one request in 50 does not free its buffer. With `tidy` those buffers are freed at exit,
 * and with `log` one buffer grows without bound. A second argument gives the microseconds to sleep after each
 * 100 requests. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { kRequests = 100000, kTable = 2000, kCache = 2000, kSize = 4096 };

static void* table[kTable];
static void* cache[kCache];
static void* lost[kRequests];
static void* volatile log_text;

__attribute__((noinline)) void fill_table(void) {
  for (int i = 0; i < kTable; ++i) table[i] = malloc(kSize);
}

__attribute__((noinline)) void remember(int request) {
  free(cache[request % kCache]);
  cache[request % kCache] = malloc(kSize);
}

__attribute__((noinline)) void respond(int request, int leaks) {
  lost[request] = malloc(kSize);
  if (leaks && request % 50 == 0) return;
  free(lost[request]);
  lost[request] = NULL;
}

__attribute__((noinline)) void append_to_log(int request) {
  /* NOLINTNEXTLINE(bugprone-suspicious-realloc-usage) */
  if ((request & (request - 1)) == 0) log_text = realloc(log_text, (size_t)(request + 1) * 256);
}

int main(int count, char** arguments) {
  const char* mode = count > 1 ? arguments[1] : "";
  const unsigned pause = count > 2 ? (unsigned)strtoul(arguments[2], NULL, 10) : 500;
  const int is_tidy = strcmp(mode, "tidy") == 0;
  fill_table();
  for (int request = 0; request < kRequests; ++request) {
    remember(request);
    respond(request, is_tidy || strcmp(mode, "leak") == 0);
    if (strcmp(mode, "log") == 0) append_to_log(request);
    if (request % 100 == 0) usleep(pause);
  }
  for (int request = 0; request < kRequests && is_tidy; ++request) free(lost[request]);
  return 0;
}
