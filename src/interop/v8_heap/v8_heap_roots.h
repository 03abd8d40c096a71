#pragma once

#include <span>
#include <string>

#include "analysis/heap/heap_graph.h"

namespace jitscope::interop {

// Makes a snapshot of V8's hold what the collector would. Call it while each node still has V8's own name,
// and its type is an index into `kinds`.
void correct_v8_roots(analysis::HeapGraph& graph, std::span<const std::string> kinds);

}  // namespace jitscope::interop
