#include "analysis/heap/heap_graph.h"

#include <algorithm>
#include <unordered_map>

namespace jitscope::analysis {
namespace {

// Makes room from the last node down.
void add_edges(HeapGraph& graph, std::vector<std::pair<NodeId, HeapEdge>> added) {
  std::stable_sort(added.begin(), added.end(), [](const auto& a, const auto& b) {
    return std::pair(a.first, a.second.target) < std::pair(b.first, b.second.target);
  });
  std::vector<HeapEdge>& edges = graph.edges;
  edges.resize(edges.size() + added.size());
  for (auto node = static_cast<NodeId>(graph.nodes.size()); !added.empty();) {
    --node;
    uint32_t& end = graph.nodes[node].edges_end;
    const auto old_end = edges.begin() + end;
    end += added.size();
    auto place = edges.begin() + end;
    for (; !added.empty() && added.back().first == node; added.pop_back()) *--place = added.back().second;
    if (place != old_end) std::move_backward(edges.begin() + graph.edges_start(node), old_end, place);
  }
}

// As a collector would mark: a value is alive only if both its key and its table are.
std::vector<bool> mark(const HeapGraph& graph, const std::vector<Ephemeron>& entries) {
  std::vector<bool> alive(graph.nodes.size());
  graph.spread(kRootNode, alive);
  std::unordered_map<NodeId, std::vector<const Ephemeron*>> waiting;  // By the object that they lack.
  std::vector<const Ephemeron*> pending;
  pending.reserve(entries.size());
  for (const Ephemeron& entry : entries) pending.push_back(&entry);
  while (!pending.empty()) {
    const Ephemeron& entry = *pending.back();
    pending.pop_back();
    if (const NodeId needed = alive[entry.key] ? entry.table : entry.key; !alive[needed]) {
      waiting[needed].push_back(&entry);
      continue;
    }
    graph.spread(entry.value, alive, [&](NodeId node) {
      if (auto woken = waiting.extract(node))
        pending.insert(pending.end(), woken.mapped().begin(), woken.mapped().end());
    });
  }
  return alive;
}

}  // namespace

void HeapGraph::add_ephemerons(const std::vector<Ephemeron>& entries) {
  const bool has_tables = std::any_of(entries.begin(), entries.end(),
                                      [](const Ephemeron& entry) { return entry.table != entry.key; });
  const std::vector<bool> alive = has_tables ? mark(*this, entries) : std::vector<bool>();
  std::vector<std::pair<NodeId, HeapEdge>> added;
  for (const auto& [key, value, table] : entries) {
    if (has_tables && alive[key] && !alive[table]) continue;
    added.emplace_back(key, HeapEdge{value, 0, EdgeKind::ephemeron});
    if (has_tables && alive[key]) added.emplace_back(table, HeapEdge{value, 0, EdgeKind::table_value});
  }
  add_edges(*this, std::move(added));
}

void HeapGraph::each_edge_of_kind(EdgeKind kind, const std::function<void(NodeId, HeapEdge)>& visit) const {
  const auto is_wanted = [kind](HeapEdge edge) { return edge.kind == kind; };
  NodeId source = kRootNode;
  for (auto at = edges.begin(); (at = std::find_if(at, edges.end(), is_wanted)) != edges.end(); ++at)
    visit(source = source_of(at - edges.begin(), source), *at);
}

NodeId HeapGraph::source_of(uint32_t edge, NodeId from) const {
  size_t span = 1;
  while (from + span < nodes.size() && nodes[from + span - 1].edges_end <= edge) span *= 2;
  const auto end = nodes.begin() + std::min(from + span, nodes.size());
  return std::ranges::upper_bound(nodes.begin() + from, end, edge, {}, &HeapNode::edges_end) - nodes.begin();
}

void HeapGraph::spread(NodeId start, std::vector<bool>& reached,
                       const std::function<void(NodeId)>& on_reached) const {
  if (reached[start]) return;
  reached[start] = true;
  for (std::vector<NodeId> pending = {start}; !pending.empty();) {
    const NodeId node = pending.back();
    pending.pop_back();
    if (on_reached) on_reached(node);
    for (const HeapEdge edge : edges_of(node)) {
      if (!edge.retains() || reached[edge.target]) continue;
      reached[edge.target] = true;
      pending.push_back(edge.target);
    }
  }
}

}  // namespace jitscope::analysis
