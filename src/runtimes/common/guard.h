#pragma once

#include <jitscope/jitscope.h>

#include <new>

namespace jitscope::runtimes {

// Runs the body of a callback from an engine. No exception may reach the engine, so std::bad_alloc becomes a
// warning in the recording.
template <class Body>
void guard(const Body& body) noexcept {
  try {
    body();
  } catch (const std::bad_alloc&) {
    jitscope_warn("some code or objects are missing: out of memory");
  }
}

}  // namespace jitscope::runtimes
