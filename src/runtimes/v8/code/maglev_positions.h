#pragma once

// Builds source positions for Maglev code on Node 24. That compiler knows the position of each node of its
// graph, but keeps no table of them. We hook the functions that add a node and emit a node, and build the
// table from those.

#include <cstdint>
#include <vector>

namespace jitscope::v8 {

struct NodePosition {
  uint32_t offset = 0;    // In the code.
  uint64_t position = 0;  // V8's SourcePosition.
};

// Call before any script runs. Returns false unless this is V8 13.6 with its symbol table.
bool listen_to_maglev();

// For the code that this thread has just finished, in the order of their offsets. Empty if there is none.
std::vector<NodePosition> take_maglev_positions();

}  // namespace jitscope::v8
