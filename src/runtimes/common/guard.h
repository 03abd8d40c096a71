#pragma once

#include <jitscope/jitscope.h>

#include <new>

namespace jitscope::runtimes {

// For a callback from an engine, which no exception may cross.
template <class Body>
void guard(const Body& body) noexcept {
  try {
    body();
  } catch (const std::bad_alloc&) {
    jitscope_warn("some code or objects are missing: out of memory");
  }
}

}  // namespace jitscope::runtimes
