#include "analysis/heap_graph.h"

#include <algorithm>

namespace jitscope::analysis {

// Makes room from the last node down.
void HeapGraph::add_ephemerons(std::vector<std::pair<NodeId, NodeId>> pairs) {
  std::sort(pairs.begin(), pairs.end());
  edges.resize(edges.size() + pairs.size());
  for (auto node = static_cast<NodeId>(nodes.size()); !pairs.empty();) {
    --node;
    uint32_t& end = nodes[node].edges_end;
    const auto old_end = edges.begin() + end;
    end += pairs.size();
    auto place = edges.begin() + end;
    for (; !pairs.empty() && pairs.back().first == node; pairs.pop_back())
      *--place = HeapEdge{pairs.back().second, 0, EdgeKind::ephemeron};
    if (place != old_end) std::move_backward(edges.begin() + edges_start(node), old_end, place);
  }
}

}  // namespace jitscope::analysis
