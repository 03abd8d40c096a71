#pragma once

// The Maglev of Node 24 knows the source position of each node of its graph, but keeps no table of them. We
// make that table by listening to the compiler: where it adds a node, and where it emits one.

#include <cstdint>
#include <vector>

namespace jitscope::v8 {

struct NodePosition {
  uint32_t offset = 0;    // In the code.
  uint64_t position = 0;  // V8's SourcePosition.
};

// Call before any script runs. Returns false if this V8 is not that one, or is stripped.
bool listen_to_maglev();

// For the code that this thread has just finished, in the order of their offsets. Empty if there is none.
std::vector<NodePosition> take_maglev_positions();

}  // namespace jitscope::v8
