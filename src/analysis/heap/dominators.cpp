#include "analysis/heap/dominators.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace jitscope::analysis {
namespace {

constexpr uint32_t kPrefetched = 8;
constexpr size_t kShortPath = 1024;  // On the way back from a longer one, the cache has lost the targets.
constexpr size_t kVisitsAhead = 4;
constexpr size_t kEdgesPerLink = 10;

// Ranks are the order of a depth-first search.
struct Search {
  std::vector<uint32_t> parents;
  // For now, the lowest rank with an edge to each.
  std::vector<uint32_t> semi;
  // The edges that lead to a lower rank, as (to, from).
  std::vector<std::pair<uint32_t, uint32_t>> back_edges;
};

// All that the search needs of an edge's target, so that an edge costs one cache miss.
struct alignas(16) Target {
  uint32_t rank;
  uint32_t semi;
  uint32_t edges_start;
  uint32_t edges_end;
};

// `to_values` is the kind of edge by which it enters the values of weak tables.
Search search_depth_first(const HeapGraph& graph, EdgeKind to_values, DominatorTree& tree) {
  struct Visit {
    uint32_t rank;
    uint32_t next_edge;
    uint32_t edges_end;
  };
  std::vector<Target> targets;
  targets.reserve(graph.nodes.size());
  for (NodeId node = 0; node < graph.nodes.size(); ++node)
    targets.push_back({kNoNode, 0, graph.edges_start(node), graph.nodes[node].edges_end});
  Search search;
  for (auto* array : {&tree.nodes, &search.parents}) array->reserve(graph.nodes.size());
  search.back_edges.reserve(graph.edges.size());
  std::vector<Visit> path;
  // The search would otherwise wait for memory at each edge in turn.
  const auto prefetch_targets = [&](const Visit& visit) {
    const uint32_t count = std::min(visit.edges_end - visit.next_edge, kPrefetched);
    for (const HeapEdge& edge : std::span(graph.edges).subspan(visit.next_edge, count))
      __builtin_prefetch(&targets[edge.target]);
  };
  const auto enter = [&](NodeId node, uint32_t parent) {
    Target& own = targets[node];
    own.rank = static_cast<uint32_t>(tree.nodes.size());
    own.semi = parent;
    tree.nodes.push_back(node);
    search.parents.push_back(parent);
    path.push_back({own.rank, own.edges_start, own.edges_end});
    prefetch_targets(path.back());
  };
  enter(kRootNode, 0);
  while (!path.empty()) {
    Visit& visit = path.back();
    if (visit.next_edge == visit.edges_end) {
      path.pop_back();
      if (path.size() > kShortPath) prefetch_targets(path[path.size() - kVisitsAhead]);
      continue;
    }
    const HeapEdge edge = graph.edges[visit.next_edge++];
    if (edge.kind > EdgeKind::element && edge.kind != to_values) continue;
    Target& target = targets[edge.target];
    if (target.rank == kNoNode) {
      enter(edge.target, visit.rank);
    } else if (visit.rank < target.rank) {
      target.semi = std::min(target.semi, visit.rank);
    } else if (target.semi != 0) {  // Nothing can lower that.
      search.back_edges.emplace_back(target.rank, visit.rank);
    }
  }
  path.shrink_to_fit();  // It may have been as long as the heap.
  search.semi.resize(tree.nodes.size());
  tree.ranks.reserve(targets.size());
  for (const Target& target : targets) {
    tree.ranks.push_back(target.rank);
    if (target.rank != kNoNode) search.semi[target.rank] = target.semi;
  }
  return search;
}

// The sources of those edges, by their targets.
struct Predecessors {
  std::vector<uint32_t> starts;
  std::vector<uint32_t> sources;

  Predecessors(size_t count, std::span<const std::pair<uint32_t, uint32_t>> edges)
      : starts(count + 1), sources(edges.size()) {
    for (const auto& [to, from] : edges) ++starts[to];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (const auto& [to, from] : edges) sources[--starts[to]] = from;
  }
};

// The part of the search tree from some rank up, with compressed paths.
class Forest {
 public:
  struct Least {
    uint32_t semi;
    uint32_t rank;
  };

  explicit Forest(size_t count) : links_(count) {}

  void link(uint32_t rank, uint32_t parent, uint32_t semi) {
    links_[rank] = {parent, {semi, rank}};
    lowest_ = rank;
  }

  // Of the link that is so many steps above the rank's own.
  void prefetch(uint32_t rank, size_t steps) const {
    for (; steps > 0; --steps) rank = links_[rank].ancestor;
    __builtin_prefetch(&links_[rank]);
  }

  // Of the linked ranks on the way up from this one, that with the lowest semidominator.
  Least least_above(uint32_t rank) {
    for (uint32_t at = rank; links_[at].ancestor >= lowest_; at = links_[at].ancestor) path_.push_back(at);
    for (; !path_.empty(); path_.pop_back()) {
      Link& own = links_[path_.back()];
      const Link& above = links_[own.ancestor];
      own = {above.ancestor, above.least.semi < own.least.semi ? above.least : own.least};
    }
    return links_[rank].least;
  }

 private:
  struct Link {
    uint32_t ancestor;
    Least least;
  };

  std::vector<Link> links_;
  std::vector<uint32_t> path_;
  uint32_t lowest_ = kNoNode;
};

std::vector<uint32_t> dominators_of(Search search) {
  const auto count = static_cast<uint32_t>(search.parents.size());
  std::vector<uint32_t>& semi = search.semi;
  const Predecessors predecessors(count, std::exchange(search.back_edges, {}));  // Frees them early.
  Forest forest(count);
  constexpr uint32_t kCachedLinks = 3'000'000;  // About what a processor's last cache holds.
  const size_t links_ahead = count > kCachedLinks ? 5 : 1;
  // Until a rank has its dominator, its place links it to the next that waits for the same semidominator.
  std::vector<uint32_t> dominators(count);
  std::vector<uint32_t> waiting(count, kNoNode);
  for (uint32_t rank = count; rank-- > 0;) {
    for (uint32_t other = waiting[rank]; other != kNoNode;) {
      const Forest::Least least = forest.least_above(other);
      other = std::exchange(dominators[other], least.semi < rank ? least.rank : rank);
    }
    if (rank == 0) break;
    for (size_t edge = predecessors.starts[rank + 1]; edge-- > predecessors.starts[rank];) {
      // Each link of a later edge's path is asked for when the one below it has had time to arrive.
      for (size_t steps = 0; steps < links_ahead && edge >= links_ahead * kEdgesPerLink; ++steps)
        forest.prefetch(predecessors.sources[edge - (links_ahead - steps) * kEdgesPerLink], steps);
      const uint32_t source = predecessors.sources[edge];
      if (source != rank) semi[rank] = std::min(semi[rank], forest.least_above(source).semi);
    }
    forest.link(rank, search.parents[rank], semi[rank]);
    dominators[rank] =
        semi[rank] == search.parents[rank] ? semi[rank] : std::exchange(waiting[semi[rank]], rank);
  }
  for (uint32_t rank = 1; rank < count; ++rank) {
    if (dominators[rank] != semi[rank]) dominators[rank] = dominators[dominators[rank]];
  }
  return dominators;
}

// By node, or empty if there is no weak table.
std::vector<NodeId> dominators_through_tables(const HeapGraph& graph) {
  if (std::none_of(graph.edges.begin(), graph.edges.end(),
                   [](HeapEdge edge) { return edge.kind == EdgeKind::table_value; }))
    return {};
  DominatorTree tree;
  tree.dominators = dominators_of(search_depth_first(graph, EdgeKind::table_value, tree));
  for (uint32_t& rank : tree.ranks) rank = rank != kNoNode ? tree.nodes[tree.dominators[rank]] : kRootNode;
  return std::move(tree.ranks);
}

}  // namespace

DominatorTree find_dominators(const HeapGraph& graph) {
  const std::vector<NodeId> through_tables = dominators_through_tables(graph);
  DominatorTree tree;
  tree.dominators = dominators_of(search_depth_first(graph, EdgeKind::ephemeron, tree));
  tree.retained.resize(tree.nodes.size());
  for (size_t rank = tree.nodes.size(); rank-- > 0;) {
    tree.retained[rank] += graph.nodes[tree.nodes[rank]].size;
    if (rank > 0) tree.retained[tree.dominators[rank]] += tree.retained[rank];
    const uint32_t other = through_tables.empty() ? 0 : tree.ranks[through_tables[tree.nodes[rank]]];
    if (other != 0 && other != kNoNode && other != tree.dominators[rank])
      tree.table_dominators.emplace_back(other, rank);
  }
  return tree;
}

}  // namespace jitscope::analysis
