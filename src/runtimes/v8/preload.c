/* Node gets its agent through NODE_OPTIONS. Its permission model forbids addons, and may end the program for
 * merely reading ours, so this takes the option away again. */

#include "preload/preload.h"

#include <stdlib.h>
#include <string.h>

extern void napi_module_register(void) IF_PRESENT;
extern const char* gnu_get_libc_version(void) IF_PRESENT;

static bool has_word(const char* words, const char* word) {
  const size_t size = strlen(word);
  for (const char* at = words; (at = strstr(at, word)) != NULL; at += size) {
    if ((at == words || at[-1] == ' ') && (at[size] == ' ' || at[size] == '\0')) return true;
  }
  return false;
}

static bool restricts(const char* words) {
  return has_word(words, "--permission") || has_word(words, "--experimental-permission");
}

/* The script is the first argument that is neither an option nor possibly the value of one. */
static bool has_restricting_argument(int count, char** arguments) {
  for (int i = 1; i < count; ++i) {
    const bool may_be_value = i > 1 && arguments[i - 1][0] == '-' && strchr(arguments[i - 1], '=') == NULL;
    if (arguments[i][0] != '-' && !may_be_value) return false;
    if (arguments[i][0] == '-' && restricts(arguments[i])) return true;
  }
  return false;
}

/* Blanks each `--require "FOLDER/v8.cjs"`. */
static void remove_agent(char* options) {
  static const char kStart[] = "--require \"";
  static const char kEnd[] = "/jitscope/v8.cjs\"";
  for (char* end = NULL; (end = strstr(options, kEnd)) != NULL; options = end + strlen(kEnd)) {
    char* start = end;
    while (start > options && strncmp(start, kStart, strlen(kStart)) != 0) --start;
    memset(start, ' ', end + strlen(kEnd) - start);
  }
}

RECOGNISER static void recognise_node(int count, char** arguments) {
  if (napi_module_register == NULL) return;
  claim_process();
  char* options = getenv("NODE_OPTIONS");
  if (options == NULL) return;
  if (gnu_get_libc_version == NULL) count = 0; /* Only glibc gives a constructor the arguments. */
  if (!restricts(options) && !has_restricting_argument(count, arguments)) return;
  remove_agent(options);
  if (is_invited())
    record_without_agent((struct Runtime){"node", ""},
                         "Node's JavaScript cannot be recorded under --permission");
}
