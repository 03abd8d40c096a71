#pragma once

#include <jitscope/jitscope.h>

#include <string>

namespace jitscope::runtimes {

// Returns whether the trace has begun. A search for changes at every allocation leaves no error to bound.
inline bool begin_heap_trace(const jitscope_trace_request& request) {
  return jitscope_heap_trace_begin(request.every > 1 ? request.every : 0) == JITSCOPE_OK;
}

// If exact lifetimes are wanted, says why this process has none.
inline void refuse_heap_trace(const std::string& reason) {
  if (jitscope_wants_heap_trace(nullptr) != JITSCOPE_OK) return;
  jitscope_warn(("there are no exact lifetimes: " + reason +
                 ". --allocs gives lifetimes up to the collection that frees each object")
                    .c_str());
}

}  // namespace jitscope::runtimes
