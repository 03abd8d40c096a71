#pragma once

#include <string_view>

namespace jitscope::mono {

// If exact lifetimes are wanted, connects a HeapTracer to Mono's events, and returns true. Call it before
// Mono starts.
bool trace_heap(std::string_view version);

}  // namespace jitscope::mono
