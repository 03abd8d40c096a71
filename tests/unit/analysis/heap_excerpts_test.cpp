#include <gmock/gmock.h>

#include "analysis/heap/heap_summary.h"
#include "analysis/heap/object_excerpt.h"
#include "analysis/heap/tree_excerpt.h"
#include "support/random.h"

namespace jitscope::analysis {
namespace {

// A random tree of many types, with a few references across it and many to its first objects.
HeapGraph bushy_graph(testing::Random& random) {
  constexpr uint32_t kTypeCount = 40;
  HeapGraph graph;
  for (uint32_t type = 0; type < kTypeCount; ++type) graph.types.intern(std::to_string(type));
  std::vector<std::vector<NodeId>> targets(1 + random.below(400));
  for (NodeId node = 1; node < targets.size(); ++node) {
    targets[random.one_in(3) ? random.below(std::min(node, 3U)) : node - 1 - random.below(std::min(node, 4U))]
        .push_back(node);
    if (random.one_in(4)) targets[node].push_back(random.below(random.one_in(4) ? targets.size() : 2));
  }
  for (const std::vector<NodeId>& own : targets) {
    for (const NodeId target : own)
      graph.edges.push_back(HeapEdge{target, 0, random.one_in(50) ? EdgeKind::weak : EdgeKind::field});
    graph.nodes.push_back({.size = random.one_in(100) ? 1'000'000 : random.below(100),
                           .type = static_cast<uint32_t>(random.below(kTypeCount)),
                           .edges_end = static_cast<uint32_t>(graph.edges.size())});
  }
  return graph;
}

TEST(TreeExcerpt, AccountsForEveryByteWhateverItsBudget) {
  uint64_t left_out = 0;
  for (uint64_t seed = 1; seed <= 100; ++seed) {
    testing::Random random(seed);
    const HeapGraph graph = bushy_graph(random);
    const DominatorTree tree = find_dominators(graph);
    const std::vector<TreeRow> rows =
        tree_excerpt(graph, RetainedSizes(tree), RetainingPaths(graph), random.below(200));
    std::vector<uint64_t> below(rows.size());
    for (const TreeRow& row : std::span(rows).subspan(1)) below[row.parent] += row.retained;
    for (size_t i = 0; i < rows.size(); ++i) {
      ASSERT_EQ(rows[i].retained, rows[i].self + below[i] + rows[i].more_retained) << seed;
      left_out += rows[i].more;
    }
    ASSERT_EQ(rows[0].retained, tree.retained[0]);
  }
  EXPECT_GT(left_out, 100U);
}

// `others` are the objects at the far ends of all the references.
void expect_lists_or_counts(const Neighbours& list, std::multiset<NodeId> others, const DominatorTree& tree) {
  for (const Neighbour& each : list.kept) ASSERT_TRUE(others.extract(each.node));
  EXPECT_EQ(list.more, others.size());
  std::vector<uint32_t> ranks;
  for (const NodeId node : others) ranks.push_back(tree.ranks[node]);
  std::sort(ranks.begin(), ranks.end());
  EXPECT_EQ(list.more_retained, RetainedSizes(tree).of(ranks));
}

TEST(ObjectExcerpt, ListsOrCountsEveryStrongReferenceOfTheObjectsThatItKeeps) {
  for (uint64_t seed = 1; seed <= 60; ++seed) {
    SCOPED_TRACE(seed);
    testing::Random random(seed);
    const HeapGraph graph = bushy_graph(random);
    const DominatorTree tree = find_dominators(graph);
    const RetainedSizes sizes(tree);
    const RetainingPaths paths(graph);
    std::vector<std::multiset<NodeId>> references(graph.nodes.size());
    std::vector<std::multiset<NodeId>> retainers(graph.nodes.size());
    for (const NodeId node : tree.nodes) {
      for (const HeapEdge edge : graph.edges_of(node)) {
        if (!edge.retains()) continue;
        references[node].insert(edge.target);
        retainers[edge.target].insert(node);
      }
    }
    ObjectExcerpt excerpt(graph, sizes, paths);
    excerpt.offer(tree.nodes.back(), 1e6);
    excerpt.choose(2 + random.below(100));
    ASSERT_THAT(excerpt.kept().items(), ::testing::Contains(tree.nodes.back()));
    for (const NodeId node : excerpt.kept().items()) {
      ASSERT_EQ(excerpt.kept().depth_of(node), paths.path_to(node).size());
      expect_lists_or_counts(excerpt.references_of(node), references[node], tree);
      expect_lists_or_counts(excerpt.retainers_of(node), retainers[node], tree);
    }
  }
}

TEST(KeptPaths, KeepBothEndsOfALongPath) {
  constexpr uint32_t kLast = 100'000;
  KeptPaths kept(kLast + 1, [](uint32_t item) { return item - 1; });
  kept.keep(kLast);
  std::vector<uint32_t> path;
  for (uint32_t item = kLast; item != 0; item = kept.items()[kept.index_above(item)]) {
    EXPECT_EQ(kept.depth_of(item), item);
    path.push_back(item);
  }
  ASSERT_EQ(path.size(), 30U);
  EXPECT_EQ(kept.items().size(), 31U);
  EXPECT_EQ(path[14], kLast - 14);
  EXPECT_EQ(path[15], 15U);
}

}  // namespace
}  // namespace jitscope::analysis
