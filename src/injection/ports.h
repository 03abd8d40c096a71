#ifndef JITSCOPE_INJECTION_PORTS_H
#define JITSCOPE_INJECTION_PORTS_H

#include <stdbool.h> /* NOLINT(modernize-deprecated-headers): the preload is C. */

#ifdef __cplusplus
extern "C" {
#endif

/* False for an agent that does not exist for this architecture, so that no build has its file. */
bool is_agent_ported(const char* file);

#ifdef __cplusplus
}
#endif

#endif
