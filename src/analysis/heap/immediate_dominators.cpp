#include "analysis/heap/immediate_dominators.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace jitscope::analysis {
namespace {

constexpr uint32_t kPrefetched = 8;
constexpr size_t kShortPath = 1024;  // On the way back from a longer one, the cache has lost the targets.
constexpr size_t kVisitsAhead = 4;
constexpr size_t kEdgesPerLink = 10;

struct Search {
  std::vector<uint32_t> numbers;  // By NodeId. The others are by number.
  std::vector<uint32_t> parents;
  std::vector<uint32_t> lowest_sources;  // Of the edges from a lower number.
  std::vector<uint32_t> back_edges;      // How many edges come from a higher number.
};

// All that the search needs of an edge's target, so that an edge costs one cache miss.
struct alignas(16) Target {
  uint32_t number;
  uint32_t lowest_source;  // Until it has a number, the start of its edges.
  uint32_t edges_end;
  uint32_t back_edges;
};

bool is_followed(HeapEdge edge, EdgeKind to_values) {
  return edge.kind <= EdgeKind::element || edge.kind == to_values;
}

Search search_depth_first(const HeapGraph& graph, EdgeKind to_values) {
  struct Visit {
    uint32_t number;
    uint32_t next_edge;
    uint32_t edges_end;
  };
  std::vector<Target> targets;
  targets.reserve(graph.nodes.size());
  for (NodeId node = 0; node < graph.nodes.size(); ++node)
    targets.push_back({kNoNode, graph.edges_start(node), graph.nodes[node].edges_end, 0});
  Search search;
  search.parents.reserve(graph.nodes.size());
  std::vector<Visit> path;
  // The search would otherwise wait for memory at each edge in turn.
  const auto prefetch_targets = [&](const Visit& visit) {
    const uint32_t count = std::min(visit.edges_end - visit.next_edge, kPrefetched);
    for (const HeapEdge& edge : std::span(graph.edges).subspan(visit.next_edge, count))
      __builtin_prefetch(&targets[edge.target]);
  };
  const auto enter = [&](Target& own, uint32_t parent) {
    own.number = static_cast<uint32_t>(search.parents.size());
    search.parents.push_back(parent);
    path.push_back({own.number, std::exchange(own.lowest_source, parent), own.edges_end});
    prefetch_targets(path.back());
  };
  enter(targets[kRootNode], 0);
  while (!path.empty()) {
    Visit& visit = path.back();
    if (visit.next_edge == visit.edges_end) {
      path.pop_back();
      if (path.size() > kShortPath) prefetch_targets(path[path.size() - kVisitsAhead]);
      continue;
    }
    const HeapEdge edge = graph.edges[visit.next_edge++];
    if (!is_followed(edge, to_values)) continue;
    Target& target = targets[edge.target];
    if (target.number == kNoNode) {
      enter(target, visit.number);
    } else if (visit.number < target.number) {
      target.lowest_source = std::min(target.lowest_source, visit.number);
    } else if (visit.number != target.number) {
      ++target.back_edges;
    }
  }
  path.shrink_to_fit();  // It may have been as long as the heap.
  search.lowest_sources.resize(search.parents.size());
  search.back_edges.resize(search.parents.size());
  search.numbers.reserve(targets.size());
  for (const Target& target : targets) {
    search.numbers.push_back(target.number);
    if (target.number == kNoNode) continue;
    search.lowest_sources[target.number] = target.lowest_source;
    search.back_edges[target.number] = target.back_edges;
  }
  return search;
}

// The sources of the back edges, by their targets.
struct Predecessors {
  std::vector<uint32_t> starts;
  std::vector<uint32_t> sources;

  Predecessors(const HeapGraph& graph, EdgeKind to_values, Search& search)
      : starts(std::move(search.back_edges)) {
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    sources.resize(starts.back());
    for (NodeId node = 0; node < graph.nodes.size(); ++node) {
      const uint32_t from = search.numbers[node];
      if (from == kNoNode) continue;
      for (const HeapEdge edge : graph.edges_of(node)) {
        const uint32_t to = search.numbers[edge.target];
        if (to < from && is_followed(edge, to_values)) sources[--starts[to]] = from;
      }
    }
  }
};

// The part of the search tree from some number up, with compressed paths.
class Forest {
 public:
  struct Least {
    uint32_t semi;
    uint32_t number;
  };

  // Until it is linked, a number's entry has its parent, its lowest source so far, and the first of the
  // numbers that have it as their semidominator.
  struct Link {
    uint32_t ancestor;
    Least least;
  };

  Forest(const std::vector<uint32_t>& parents, const std::vector<uint32_t>& lowest_sources) {
    links_.reserve(parents.size());
    for (size_t number = 0; number < parents.size(); ++number)
      links_.push_back({parents[number], {lowest_sources[number], kNoNode}});
  }

  uint32_t parent(uint32_t unlinked) const { return links_[unlinked].ancestor; }
  uint32_t lowest_source(uint32_t unlinked) const { return links_[unlinked].least.semi; }
  uint32_t& first_waiting(uint32_t unlinked) { return links_[unlinked].least.number; }

  void link(uint32_t number, uint32_t semi) {
    links_[number].least = {semi, number};
    lowest_ = number;
  }

  // Of the link that is so many steps above the number's own.
  void prefetch(uint32_t number, size_t steps) const {
    for (; steps > 0; --steps) number = links_[number].ancestor;
    __builtin_prefetch(&links_[number]);
  }

  // Of the linked numbers on the way up from this one, that with the lowest semidominator.
  Least least_above(uint32_t number) {
    for (uint32_t at = number; links_[at].ancestor >= lowest_; at = links_[at].ancestor) path_.push_back(at);
    for (; !path_.empty(); path_.pop_back()) {
      Link& own = links_[path_.back()];
      const Link& above = links_[own.ancestor];
      own = {above.ancestor, above.least.semi < own.least.semi ? above.least : own.least};
    }
    return links_[number].least;
  }

 private:
  std::vector<Link> links_;
  std::vector<uint32_t> path_;
  uint32_t lowest_ = kNoNode;
};

// The arrays are freed or reused as early as possible, since they would otherwise be as large as the graph.
std::vector<uint32_t> dominators_of(const HeapGraph& graph, EdgeKind to_values, Search& search) {
  const auto count = static_cast<uint32_t>(search.parents.size());
  Forest forest(std::exchange(search.parents, {}), std::exchange(search.lowest_sources, {}));
  Predecessors predecessors(graph, to_values, search);
  constexpr uint32_t kCachedLinks = 3'000'000;  // About what a processor's last cache holds.
  const size_t links_ahead = count > kCachedLinks ? 5 : 1;
  // Once a number's start has been read, its entry links it to the next that waits for the same
  // semidominator. Then the entry gets its dominator, or a number that has the same dominator.
  std::vector<uint32_t>& dominators = predecessors.starts;
  std::vector<bool> is_indirect(count);
  size_t edge = predecessors.sources.size();
  for (uint32_t number = count; number-- > 0;) {
    for (uint32_t other = forest.first_waiting(number); other != kNoNode;) {
      const Forest::Least least = forest.least_above(other);
      is_indirect[other] = least.semi < number;
      other = std::exchange(dominators[other], least.semi < number ? least.number : number);
    }
    if (number == 0) break;
    uint32_t semi = forest.lowest_source(number);
    while (edge > predecessors.starts[number] && semi != 0) {
      --edge;
      // Each link of a later edge's path is asked for when the one below it has had time to arrive.
      for (size_t steps = 0; steps < links_ahead && edge >= links_ahead * kEdgesPerLink; ++steps)
        forest.prefetch(predecessors.sources[edge - (links_ahead - steps) * kEdgesPerLink], steps);
      semi = std::min(semi, forest.least_above(predecessors.sources[edge]).semi);
    }
    edge = predecessors.starts[number];
    dominators[number] =
        semi == forest.parent(number) ? semi : std::exchange(forest.first_waiting(semi), number);
    forest.link(number, semi);
  }
  dominators[0] = 0;
  for (uint32_t number = 1; number < count; ++number) {
    if (is_indirect[number]) dominators[number] = dominators[dominators[number]];
  }
  return std::move(dominators);
}

}  // namespace

ImmediateDominators find_immediate_dominators(const HeapGraph& graph, EdgeKind to_values) {
  Search search = search_depth_first(graph, to_values);
  std::vector<uint32_t> dominators = dominators_of(graph, to_values, search);
  return {std::move(search.numbers), std::move(dominators)};
}

}  // namespace jitscope::analysis
