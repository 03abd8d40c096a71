#include <gmock/gmock.h>

#include <numeric>

#include "analysis/heap/heap_summary.h"
#include "analysis/heap/retaining_paths.h"
#include "support/random.h"

namespace jitscope::analysis {
namespace {

using testing::Random;

constexpr uint32_t kTypes = 4;

HeapGraph with_types() {
  HeapGraph graph;
  for (uint32_t type = 0; type < kTypes; ++type)
    graph.types.intern(std::string(1, static_cast<char>('A' + type)));
  return graph;
}

// Most edges are short, so that dominators are deep.
HeapGraph random_graph(Random& random) {
  HeapGraph graph = with_types();
  const uint64_t count = 1 + random.below(70);
  const uint64_t density = 2 + random.below(4);
  for (uint64_t node = 0; node < count; ++node) {
    for (uint64_t left = random.below(density) + (node == 0 ? 1 : 0); left > 0; --left) {
      const uint64_t target =
          random.one_in(5) ? random.below(count) : (node + count + random.below(6) - 1) % count;
      graph.edges.push_back(
          HeapEdge{static_cast<NodeId>(target), 0, random.one_in(10) ? EdgeKind::weak : EdgeKind::field});
    }
    graph.nodes.push_back({.size = random.below(1000),
                           .type = static_cast<uint32_t>(random.below(kTypes)),
                           .edges_end = static_cast<uint32_t>(graph.edges.size())});
  }
  return graph;
}

// Strong steps from the root, or -1, if `without` were gone.
std::vector<int> distances(const HeapGraph& graph, NodeId without = kNoNode) {
  std::vector<int> found(graph.nodes.size(), -1);
  if (without == kRootNode) return found;
  found[kRootNode] = 0;
  std::vector<NodeId> queue = {kRootNode};
  for (size_t next = 0; next < queue.size(); ++next) {
    for (const HeapEdge edge : graph.edges_of(queue[next])) {
      if (!edge.retains() || edge.target == without || found[edge.target] >= 0) continue;
      found[edge.target] = found[queue[next]] + 1;
      queue.push_back(edge.target);
    }
  }
  return found;
}

TEST(Dominators, EqualWhatRemovingEachObjectWouldFree) {
  for (uint64_t seed = 1; seed <= 1000; ++seed) {
    Random random(seed);
    const HeapGraph graph = random_graph(random);
    const DominatorTree tree = find_dominators(graph);
    const std::vector<int> before = distances(graph);
    std::vector<std::set<NodeId>> freed_by_type(kTypes);
    std::vector<NodeId> nearest(graph.nodes.size(), kRootNode);
    for (NodeId node = 0; node < graph.nodes.size(); ++node) {
      ASSERT_EQ(tree.ranks[node] != kNoNode, before[node] >= 0) << seed;
      if (before[node] < 0) continue;
      const std::vector<int> after = distances(graph, node);
      uint64_t bytes = 0;
      for (NodeId other = 0; other < graph.nodes.size(); ++other) {
        if (before[other] < 0 || after[other] >= 0) continue;
        bytes += graph.nodes[other].size;
        freed_by_type[graph.nodes[node].type].insert(other);
        if (other != node && before[node] > before[nearest[other]]) nearest[other] = node;
      }
      ASSERT_EQ(tree.retained[tree.ranks[node]], bytes) << seed;
    }
    for (size_t rank = 0; rank < tree.nodes.size(); ++rank)
      ASSERT_EQ(tree.nodes[tree.dominators[rank]], nearest[tree.nodes[rank]]) << seed;
    for (const TypeTotal& total : reachable_types(graph, RetainedSizes(tree))) {
      const std::set<NodeId>& freed = freed_by_type[total.type];
      ASSERT_EQ(total.retained,
                std::accumulate(freed.begin(), freed.end(), uint64_t{0},
                                [&](uint64_t sum, NodeId node) { return sum + graph.nodes[node].size; }))
          << seed;
    }
  }
}

// What a collector would leave alive if `without` were gone.
std::set<NodeId> survivors(const HeapGraph& graph, const std::vector<Ephemeron>& entries,
                           NodeId without = kNoNode) {
  std::set<NodeId> alive = {kRootNode};
  for (size_t before = 0; std::exchange(before, alive.size()) != alive.size();) {
    for (const NodeId node : std::set(alive)) {
      for (const HeapEdge edge : graph.edges_of(node)) {
        if (edge.kind == EdgeKind::field && edge.target != without) alive.insert(edge.target);
      }
    }
    for (const auto& [key, value, table] : entries) {
      if (alive.contains(key) && alive.contains(table) && value != without) alive.insert(value);
    }
  }
  return alive;
}

uint64_t bytes_of(const HeapGraph& graph, const std::set<NodeId>& nodes) {
  return std::accumulate(nodes.begin(), nodes.end(), uint64_t{0},
                         [&](uint64_t sum, NodeId node) { return sum + graph.nodes[node].size; });
}

// With several entries, an object can be freed through the key of one and the table of another at once.
TEST(RetainedSizes, AreWhatACollectorWouldFreeWithOneWeakEntryAndNeverMoreWithSeveral) {
  int through_tables = 0;
  for (uint64_t seed = 1; seed <= 600; ++seed) {
    Random random(seed);
    HeapGraph graph = random_graph(random);
    const auto any_node = [&] { return static_cast<NodeId>(random.below(graph.nodes.size())); };
    std::vector<Ephemeron> entries(seed % 2 == 0 ? 1 : 2 + random.below(10));
    for (Ephemeron& entry : entries) entry = {any_node(), any_node(), any_node()};
    graph.add_ephemerons(entries);
    const DominatorTree tree = find_dominators(graph);
    const RetainedSizes sizes(tree);
    const std::set<NodeId> alive = survivors(graph, entries);
    ASSERT_EQ(std::set(tree.nodes.begin(), tree.nodes.end()), alive) << seed;
    for (const NodeId node : std::span(tree.nodes).subspan(1)) {
      const uint64_t freed = bytes_of(graph, alive) - bytes_of(graph, survivors(graph, entries, node));
      ASSERT_THAT(
          sizes.of_node(node),
          ::testing::AllOf(::testing::Le(freed),
                           ::testing::Ge(entries.size() == 1 ? freed : tree.retained[tree.ranks[node]])))
          << seed;
      through_tables += sizes.of_node(node) > tree.retained[tree.ranks[node]] ? 1 : 0;
    }
  }
  EXPECT_GT(through_tables, 100);
}

TEST(TableDominators, EqualThoseOfASecondTreeOfTheWholeGraph) {
  size_t found = 0;
  for (uint64_t seed = 1; seed <= 5000; ++seed) {
    Random random(seed);
    HeapGraph graph = random_graph(random);
    const auto any_node = [&] { return static_cast<NodeId>(random.below(graph.nodes.size())); };
    std::vector<Ephemeron> entries(1 + random.below(8));
    for (Ephemeron& entry : entries) entry = {any_node(), any_node(), any_node()};
    graph.add_ephemerons(entries);
    if (std::ranges::none_of(graph.edges, [](HeapEdge edge) { return edge.kind == EdgeKind::table_value; }))
      continue;
    const DominatorTree tree = find_dominators(graph);

    for (HeapEdge& edge : graph.edges) {
      if (edge.kind == EdgeKind::ephemeron) edge.kind = EdgeKind::weak;
      if (edge.kind == EdgeKind::table_value) edge.kind = EdgeKind::field;
    }
    const DominatorTree second = find_dominators(graph);
    std::set<std::pair<uint32_t, uint32_t>> expected;
    for (size_t rank = 1; rank < second.nodes.size(); ++rank) {
      const uint32_t held = tree.ranks[second.nodes[rank]];
      const uint32_t holder = tree.ranks[second.nodes[second.dominators[rank]]];
      if (held < holder || held >= tree.ends[holder]) expected.emplace(holder, held);
    }
    ASSERT_THAT(tree.table_dominators, ::testing::ElementsAreArray(expected)) << seed;
    found += expected.size();
  }
  EXPECT_GT(found, 1000U);
}

TEST(RetainingPaths, AreShortestAndStrongAndTheirGroupsHoldEachObjectOnce) {
  for (uint64_t seed = 1; seed <= 300; ++seed) {
    Random random(seed);
    const HeapGraph graph = random_graph(random);
    const RetainingPaths paths(graph);
    const std::vector<int> expected = distances(graph);
    std::vector<int64_t> ungrouped(kTypes);
    for (NodeId node = 0; node < graph.nodes.size(); ++node) {
      const std::vector<PathStep> steps = paths.path_to(node);
      ASSERT_EQ(steps.size(), static_cast<size_t>(std::max(expected[node], 0))) << seed;
      for (const PathStep& step : steps) ASSERT_TRUE(step.edge.retains());
      if (expected[node] >= 0) ++ungrouped[graph.nodes[node].type];
    }
    for (const PathGroup& group : paths.groups())
      ungrouped[graph.nodes[group.example].type] -= static_cast<int64_t>(group.count);
    EXPECT_THAT(ungrouped, ::testing::Each(0)) << seed;
  }
}

TEST(Dominators, NeedNoStackForALongDoublyLinkedList) {
  constexpr uint32_t kLength = 1'000'000;
  HeapGraph graph = with_types();
  for (uint32_t node = 0; node < kLength; ++node) {
    for (const NodeId target : {std::min(node + 1, kLength - 1), std::max(node, 1U) - 1})
      graph.edges.push_back(HeapEdge{target});
    graph.nodes.push_back({.size = 1, .edges_end = 2 * node + 2});
  }
  const DominatorTree tree = find_dominators(graph);
  EXPECT_EQ(tree.retained[tree.ranks[1000]], kLength - 1000);
  EXPECT_EQ(reachable_types(graph, RetainedSizes(tree)).at(0).retained, kLength);
  const RetainingPaths paths(graph);
  ASSERT_EQ(paths.groups().size(), 2U);
  EXPECT_TRUE(paths.groups()[1].repeats);
}

}  // namespace
}  // namespace jitscope::analysis
