#pragma once

#include "common/trace/heap_tracer.h"

namespace jitscope::runtimes {

// For each id, 0 if the engine's roots lead to the object. It reads the heap itself and none of the tracer's
// copies, so it can check them. It does not call malloc.
MappedVector<uint8_t> find_unreachable(const ShadowHeap& heap, TracedEngine& engine);

}  // namespace jitscope::runtimes
