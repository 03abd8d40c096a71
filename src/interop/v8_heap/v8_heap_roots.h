#pragma once

// Corrects a V8 heap snapshot, so that its roots retain what the collector would retain.

#include <span>
#include <string>

#include "analysis/heap/heap_graph.h"

namespace jitscope::interop {

// Call this while each node still has V8's own name,
// and its type is an index into `kinds`.
void correct_v8_roots(analysis::HeapGraph& graph, std::span<const std::string> kinds);

}  // namespace jitscope::interop
