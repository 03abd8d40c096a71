#include "analysis/heap/table_dominators.h"

#include <algorithm>
#include <utility>

#include "analysis/heap/immediate_dominators.h"

namespace jitscope::analysis {
namespace {

using RankPairs = std::vector<std::pair<uint32_t, uint32_t>>;

// A graph with more than this share of the objects would take more memory than it saves time.
constexpr size_t kLeastShrinkage = 3;
constexpr size_t kSmallGraph = 100'000;

// A part is an open object, or the whole subtree of a closed one whose dominator is open.
class Parts {
 public:
  explicit Parts(const DominatorTree& tree) : tree_(tree), is_open_(tree.nodes.size()) { is_open_[0] = true; }

  bool is_single(uint32_t top) const { return end_of(top) == top + 1; }

  void open(uint32_t rank) {
    for (; !is_open_[rank]; rank = tree_.dominators[rank]) is_open_[rank] = true;
  }
  void open_subtree(uint32_t rank) {
    if (!is_open_[rank]) std::fill(is_open_.begin() + rank, is_open_.begin() + tree_.ends[rank], true);
  }

  // The rank at which each part starts.
  std::vector<uint32_t> tops() const {
    std::vector<uint32_t> found;
    for (uint32_t rank = 0; rank < is_open_.size(); rank = end_of(rank)) found.push_back(rank);
    return found;
  }

  // Its nodes are the parts, and its edges are those that the second tree follows.
  HeapGraph contract(const HeapGraph& graph, const std::vector<uint32_t>& tops) const {
    std::vector<uint32_t> parts(graph.nodes.size(), kNoNode);  // By NodeId.
    for (uint32_t part = 0; part < tops.size(); ++part) {
      for (uint32_t rank = tops[part], end = end_of(rank); rank < end; ++rank)
        parts[tree_.nodes[rank]] = part;
    }
    HeapGraph small{.nodes = std::vector<HeapNode>(tops.size())};
    std::vector<std::pair<uint32_t, uint32_t>> links;
    std::vector<uint32_t> last_sources(tops.size(), kNoNode);  // This drops most repeats.
    for (NodeId node = 0; node < graph.nodes.size(); ++node) {
      const uint32_t from = parts[node];
      if (from == kNoNode) continue;
      for (const HeapEdge edge : graph.edges_of(node)) {
        const uint32_t to = parts[edge.target];
        if (to == from || to == kNoNode || last_sources[to] == from ||
            !is_followed(edge, EdgeKind::table_value))
          continue;
        last_sources[to] = from;
        links.emplace_back(from, to);
        ++small.nodes[from].edges_end;
      }
    }
    for (uint32_t start = 0; HeapNode & node : small.nodes) start += std::exchange(node.edges_end, start);
    small.edges.resize(links.size());
    for (const auto& [from, to] : links) small.edges[small.nodes[from].edges_end++].target = to;
    return small;
  }

 private:
  uint32_t end_of(uint32_t top) const { return is_open_[top] ? top + 1 : tree_.ends[top]; }

  const DominatorTree& tree_;
  std::vector<bool> is_open_;  // By rank.
};

// The pairs (dominator, object) of the second tree that the first does not imply. `ranks` is by node of
// `graph`.
RankPairs new_dominators(const HeapGraph& graph, const std::vector<uint32_t>& ranks,
                         const DominatorTree& tree) {
  const auto [numbers, dominators] = find_immediate_dominators(graph, EdgeKind::table_value);
  std::vector<uint32_t> ranks_by_number(dominators.size());
  for (NodeId node = 0; node < numbers.size(); ++node) {
    if (numbers[node] != kNoNode) ranks_by_number[numbers[node]] = ranks[node];
  }
  RankPairs pairs;
  for (uint32_t number = 1; number < dominators.size(); ++number) {
    const uint32_t held = ranks_by_number[number];
    const uint32_t holder = ranks_by_number[dominators[number]];
    if (held != kNoNode && holder != kNoNode && (held < holder || held >= tree.ends[holder]))
      pairs.emplace_back(holder, held);
  }
  std::sort(pairs.begin(), pairs.end());
  return pairs;
}

}  // namespace

RankPairs find_table_dominators(const HeapGraph& graph, const DominatorTree& tree) {
  Parts parts(tree);
  bool has_tables = false;
  graph.each_edge_of_kind(EdgeKind::table_value, [&](NodeId table, HeapEdge edge) {
    if (tree.ranks[table] == kNoNode || tree.ranks[edge.target] == kNoNode) return;
    has_tables = true;
    parts.open(tree.ranks[table]);
    parts.open(tree.dominators[tree.ranks[edge.target]]);
  });
  if (!has_tables) return {};
  // Such a value may have no table.
  graph.each_edge_of_kind(EdgeKind::ephemeron, [&](NodeId /*key*/, HeapEdge edge) {
    if (tree.ranks[edge.target] != kNoNode) parts.open(tree.dominators[tree.ranks[edge.target]]);
  });
  for (;;) {
    const std::vector<uint32_t> tops = parts.tops();
    if (tops.size() > std::max(kSmallGraph, tree.nodes.size() / kLeastShrinkage))
      return new_dominators(graph, tree.ranks, tree);
    RankPairs pairs = new_dominators(parts.contract(graph, tops), tops, tree);
    // Where a whole subtree is the dominator, a second round tells which of its objects is.
    if (std::ranges::all_of(pairs, [&](const auto& pair) { return parts.is_single(pair.first); }))
      return pairs;
    for (const auto& [holder, held] : pairs) parts.open_subtree(holder);
  }
}

}  // namespace jitscope::analysis
