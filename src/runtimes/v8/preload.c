/* Loads the agent into Node before its main() runs. */

#include "preload/preload.h"

#include <stdio.h>
#include <stdlib.h>

struct NodeVersion {
  unsigned major;
  unsigned minor;
  unsigned patch;
};

extern int napi_get_node_version(void* environment, const struct NodeVersion** version) IF_PRESENT;
extern void create_context(void) __asm__(
    "_ZN4node10NewContextEPN2v87IsolateENS0_5LocalINS0_14ObjectTemplateEEE") IF_PRESENT;

RECOGNISER static void recognise_node(void) {
  /* Deno and Bun have Node's API for addons too, and none of the rest. */
  if (napi_get_node_version == NULL || create_context == NULL || !is_invited()) return;
  /* There is no environment yet. The function uses its own only to clear the last error. */
  void* blank_environment[128] = {NULL};
  const struct NodeVersion* number = NULL;
  char version[40] = "";
  if (napi_get_node_version((void*)blank_environment, &number) == 0)
    snprintf(version, sizeof version, "%u.%u.%u", number->major, number->minor, number->patch);
  start_agent((struct Runtime){"node", version}, "v8.so", NULL, "jitscope_v8_start");
}
