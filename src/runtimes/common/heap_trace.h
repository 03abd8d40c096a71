#pragma once

#include <jitscope/jitscope.h>

#include <string>

namespace jitscope::runtimes {

// If exact lifetimes are wanted, says why this process has none.
inline void refuse_heap_trace(const std::string& reason) {
  if (jitscope_wants_heap_trace(nullptr) != JITSCOPE_OK) return;
  jitscope_warn(("there are no exact lifetimes: " + reason +
                 ". --allocs gives lifetimes up to the collection that frees each object")
                    .c_str());
}

}  // namespace jitscope::runtimes
