/* Loads the agent into Bun before its main() runs. */

#include "preload/preload.h"

#include <stddef.h>

extern void napi_get_node_version(void) IF_PRESENT;
extern void current_isolate(void) __asm__("_ZN2v87Isolate10GetCurrentEv") IF_PRESENT;
extern void create_context(void) __asm__(
    "_ZN4node10NewContextEPN2v87IsolateENS0_5LocalINS0_14ObjectTemplateEEE") IF_PRESENT;

/* Bun imitates Node-API and a part of V8's API for addons, but not Node's API for embedders. */
RECOGNISER static void recognise_bun(void) {
  if (napi_get_node_version == NULL || current_isolate == NULL || create_context != NULL || !is_invited())
    return;
  start_agent((struct Runtime){"bun", ""}, "bun.so", NULL, "jitscope_bun_start");
}
