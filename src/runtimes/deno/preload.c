/* Loads the agent into Deno before its main() runs. */

#include "preload/preload.h"

#include <stddef.h>

extern void napi_get_node_version(void) IF_PRESENT;
extern void current_isolate(void) __asm__("_ZN2v87Isolate10GetCurrentEv") IF_PRESENT;

/* Node, Bun and Deno all export Node-API. Only Deno exports nothing of V8's API beside it. */
RECOGNISER static void recognise_deno(void) {
  if (napi_get_node_version == NULL || current_isolate != NULL || !is_invited()) return;
  start_agent((struct Runtime){"deno", ""}, "deno.so", NULL, "jitscope_deno_start");
}
