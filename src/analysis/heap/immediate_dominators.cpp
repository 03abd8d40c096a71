#include "analysis/heap/immediate_dominators.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

namespace jitscope::analysis {
namespace {

constexpr uint32_t kPrefetched = 8;
constexpr size_t kEdgesPerLink = 10;

struct Least {
  uint32_t semi;
  uint32_t number;
};

// Until it is linked, a number's entry has its parent, its lowest source so far, and the first of the numbers
// that have it as their semidominator.
struct Link {
  uint32_t ancestor;
  Least least;
};

struct Search {
  std::vector<uint32_t> numbers;  // By NodeId. The others are by number.
  std::vector<Link> links;
  std::vector<uint32_t> back_edges;  // How many edges come from a higher number.
};

struct NumberedEdge {
  uint32_t from;
  uint32_t to;
};

// Gathers edges, and hands them over with the numbers of their targets. The processor can then wait for many
// loads from memory at once, since no branch lies between them.
template <class Take>
class EdgeBatch {
 public:
  EdgeBatch(const std::vector<uint32_t>& numbers, Take take) : numbers_(numbers), take_(take) {}

  void add(uint32_t from, NodeId target) {
    edges_[size_++] = {from, target};
    if (size_ == edges_.size()) flush();
  }

  void flush() {
    const std::span edges = std::span(edges_).first(std::exchange(size_, 0));
    for (NumberedEdge& edge : edges) edge.to = numbers_[edge.to];
    take_(edges);
  }

 private:
  const std::vector<uint32_t>& numbers_;
  Take take_;
  std::array<NumberedEdge, 1024> edges_{};
  size_t size_ = 0;
};

// It needs no stack: while an object is on the path, its link has the range of the edges that it has left. It
// asks only a bit whether it has seen an object, since the bits fit in the processor's cache.
Search search_depth_first(const HeapGraph& graph, EdgeKind to_values) {
  std::vector<uint32_t> numbers(graph.nodes.size(), kNoNode);
  std::vector<bool> is_seen(graph.nodes.size());
  std::vector<uint32_t> back_edges(graph.nodes.size());
  std::vector<Link> links;
  links.reserve(graph.nodes.size());
  // An edge to a higher number that was seen leads to an object that has left the path.
  EdgeBatch to_seen(numbers, [&](std::span<NumberedEdge> edges) {
    for (const auto [from, to] : edges) {
      if (from > to) ++back_edges[to];
      if (from < to) links[to].least.semi = std::min(links[to].least.semi, from);
    }
  });
  uint32_t number = 0;
  uint32_t next = 0;
  uint32_t end = 0;
  const auto enter = [&](NodeId node) {
    is_seen[node] = true;
    links.emplace_back().ancestor = number;
    number = numbers[node] = static_cast<uint32_t>(links.size() - 1);
    next = graph.edges_start(node);
    end = graph.nodes[node].edges_end;
    for (const HeapEdge edge : std::span(graph.edges).subspan(next, std::min(end - next, kPrefetched)))
      __builtin_prefetch(&graph.nodes[edge.target]);
  };
  for (enter(kRootNode);;) {
    while (next < end) {
      const HeapEdge edge = graph.edges[next++];
      if (!is_followed(edge, to_values)) continue;
      if (is_seen[edge.target]) {
        to_seen.add(number, edge.target);
      } else {
        links[number].least = {next, end};
        enter(edge.target);
      }
    }
    Link& own = links[number];
    own.least = {own.ancestor, kNoNode};
    if (number == 0) break;
    number = own.ancestor;
    next = links[number].least.semi;
    end = links[number].least.number;
  }
  to_seen.flush();
  back_edges.resize(links.size());
  return {std::move(numbers), std::move(links), std::move(back_edges)};
}

// The sources of the back edges, by their targets.
struct Predecessors {
  std::vector<uint32_t> starts;
  std::vector<uint32_t> sources;

  Predecessors(const HeapGraph& graph, EdgeKind to_values, Search& search)
      : starts(std::move(search.back_edges)) {
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    sources.resize(starts.back());
    EdgeBatch batch(search.numbers, [&](std::span<NumberedEdge> edges) {
      size_t count = 0;
      for (const NumberedEdge edge : edges) {
        edges[count] = edge;
        count += edge.from > edge.to ? 1 : 0;
      }
      for (NumberedEdge& edge : edges.first(count)) edge.to = --starts[edge.to];
      for (const NumberedEdge edge : edges.first(count)) sources[edge.to] = edge.from;
    });
    for (NodeId node = 0; node < graph.nodes.size(); ++node) {
      const uint32_t from = search.numbers[node];
      if (from == kNoNode) continue;
      for (const HeapEdge edge : graph.edges_of(node)) {
        if (is_followed(edge, to_values)) batch.add(from, edge.target);
      }
    }
    batch.flush();
  }
};

// The part of the search tree from some number up, with compressed paths.
class Forest {
 public:
  explicit Forest(std::vector<Link> links) : links_(std::move(links)) {}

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
  const auto count = static_cast<uint32_t>(search.links.size());
  Predecessors predecessors(graph, to_values, search);
  Forest forest(std::move(search.links));
  constexpr uint32_t kCachedLinks = 3'000'000;  // About what a processor's last cache holds.
  const size_t links_ahead = count > kCachedLinks ? 5 : 1;
  // Once a number's start has been read, its entry links it to the next that waits for the same
  // semidominator. Then the entry gets its dominator, or a number that has the same dominator.
  std::vector<uint32_t>& dominators = predecessors.starts;
  std::vector<bool> is_indirect(count);
  size_t edge = predecessors.sources.size();
  for (uint32_t number = count; number-- > 0;) {
    for (uint32_t other = forest.first_waiting(number); other != kNoNode;) {
      const Least least = forest.least_above(other);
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
