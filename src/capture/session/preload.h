#pragma once

// Finds the state that the preload shares with the library.

#include <dlfcn.h>

#include "injection/preload_link.h"

namespace jitscope::capture {

// Null if the process has no preload, as when a host records itself or is a static executable.
inline PreloadLink* find_preload() {
  return static_cast<PreloadLink*>(dlsym(RTLD_DEFAULT, JITSCOPE_PRELOAD_LINK));
}

}  // namespace jitscope::capture
