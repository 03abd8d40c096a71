#pragma once

#include <jitscope/jitscope.h>

#include <string>

namespace jitscope::runtimes {

// For a process in which the adapter cannot work. It is still sampled.
inline void warn_only_native(const std::string& reason) {
  jitscope_warn_unrecorded((reason + ", so only its native code is named").c_str(),
                           JITSCOPE_UNRECORDED_EVENTS);
}

}  // namespace jitscope::runtimes
