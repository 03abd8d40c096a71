#include "injection/ports.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

/* The build lists the files, each between two slashes. */
#ifndef JITSCOPE_UNPORTED_AGENTS
#define JITSCOPE_UNPORTED_AGENTS ""
#endif

bool is_agent_ported(const char* file) {
  char entry[NAME_MAX + sizeof "//"];
  snprintf(entry, sizeof entry, "/%s/", file);
  return strstr(JITSCOPE_UNPORTED_AGENTS, entry) == NULL;
}
