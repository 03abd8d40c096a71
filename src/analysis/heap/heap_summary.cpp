#include "analysis/heap/heap_summary.h"

#include <algorithm>
#include <map>
#include <ranges>

namespace jitscope::analysis {
namespace {

void count_in(std::vector<TypeTotal>& totals, const HeapNode& node) {
  ++totals[node.type].count;
  totals[node.type].self += node.size;
}

std::vector<TypeTotal> ranked(std::vector<TypeTotal> totals) {
  for (uint32_t type = 0; type < totals.size(); ++type) totals[type].type = type;
  std::erase_if(totals, [](const TypeTotal& total) { return total.count == 0; });
  std::stable_sort(totals.begin(), totals.end(), [](const TypeTotal& a, const TypeTotal& b) {
    return std::tie(a.retained, a.self) > std::tie(b.retained, b.self);
  });
  return totals;
}

}  // namespace

std::vector<TypeTotal> reachable_types(const HeapGraph& graph, const RetainedSizes& sizes) {
  std::vector<TypeTotal> totals(graph.types.size());
  for (NodeId node = 0; node < graph.nodes.size(); ++node) {
    if (sizes.tree().ranks[node] != kNoNode) count_in(totals, graph.nodes[node]);
  }
  const std::vector<uint64_t> retained =
      sizes.by_group(totals.size(), [&](NodeId node) { return graph.nodes[node].type; });
  for (size_t type = 0; type < totals.size(); ++type) totals[type].retained = retained[type];
  return ranked(std::move(totals));
}

UnreachableTypes unreachable_types(const HeapGraph& graph, const DominatorTree& tree) {
  std::vector<bool> is_kept(graph.nodes.size());
  for (NodeId node = 0; node < graph.nodes.size(); ++node) is_kept[node] = tree.ranks[node] != kNoNode;
  std::vector<NodeId> queued;
  const auto find_queued = [&](NodeId node) {
    for (const HeapEdge edge : graph.edges_of(node)) {
      if (edge.kind == EdgeKind::finalizer) queued.push_back(edge.target);
    }
  };
  graph.each_edge_of_kind(EdgeKind::finalizer, [&](NodeId node, HeapEdge edge) {
    if (is_kept[node]) queued.push_back(edge.target);
  });
  while (!queued.empty()) {
    const NodeId node = queued.back();
    queued.pop_back();
    graph.spread(node, is_kept, find_queued);
  }
  std::vector<TypeTotal> finalizing(graph.types.size());
  std::vector<TypeTotal> garbage(graph.types.size());
  for (NodeId node = 0; node < graph.nodes.size(); ++node) {
    if (tree.ranks[node] == kNoNode) count_in(is_kept[node] ? finalizing : garbage, graph.nodes[node]);
  }
  return {ranked(std::move(finalizing)), ranked(std::move(garbage))};
}

TypeTotal sum_of(std::span<const TypeTotal> totals) {
  TypeTotal sum;
  for (const TypeTotal& total : totals) {
    sum.count += total.count;
    sum.self += total.self;
  }
  return sum;
}

std::vector<DominatedGroup> groups_below(const HeapGraph& graph, const RetainedSizes& sizes,
                                         std::span<const uint32_t> ranks) {
  const DominatorTree& tree = sizes.tree();
  std::map<uint32_t, DominatedGroup> by_type;
  for (const uint32_t parent : ranks) {
    for (uint32_t rank = parent + 1; rank < tree.ends[parent]; rank = tree.ends[rank]) {
      const NodeId node = tree.nodes[rank];
      DominatedGroup& group = by_type[graph.nodes[node].type];
      if (group.ranks.empty() || tree.retained[rank] > tree.retained[tree.ranks[group.largest]])
        group.largest = node;
      group.ranks.push_back(rank);
    }
  }
  std::vector<DominatedGroup> groups;
  for (auto& [type, group] : by_type) {
    group.retained = sizes.of(group.ranks);
    groups.push_back(std::move(group));
  }
  std::ranges::sort(groups, std::greater(), [&](const DominatedGroup& group) {
    return std::pair(group.retained, tree.ends[0] - group.ranks[0]);
  });
  return groups;
}

std::vector<Retainer> largest_retainers(const HeapGraph& graph, const RetainedSizes& sizes) {
  constexpr uint32_t kMaxDepth = 12;
  const uint64_t total = sizes.tree().retained[0];
  std::vector<Retainer> rows;
  std::vector<std::pair<uint32_t, DominatedGroup>> pending = {{0, {kRootNode, total, {0}}}};
  while (!pending.empty()) {
    const auto [depth, group] = std::move(pending.back());
    pending.pop_back();
    rows.push_back({depth, group.largest, group.ranks.size(), group.retained});
    if (depth == kMaxDepth) continue;
    std::vector<DominatedGroup> children = groups_below(graph, sizes, group.ranks);
    for (DominatedGroup& child : std::views::reverse(children)) {
      if (child.retained > total / 100) pending.emplace_back(depth + 1, std::move(child));
    }
  }
  return rows;
}

std::vector<DuplicateString> duplicate_strings(const HeapGraph& graph, const DominatorTree& tree) {
  std::vector<NodeId> strings;
  std::copy_if(tree.nodes.begin(), tree.nodes.end(), std::back_inserter(strings),
               [&](NodeId node) { return graph.nodes[node].is_string != 0 && graph.nodes[node].size > 0; });
  const auto key = [&](NodeId node) {
    return std::pair(graph.nodes[node].size, graph.texts[graph.nodes[node].name]);
  };
  std::stable_sort(strings.begin(), strings.end(), [&](NodeId a, NodeId b) { return key(a) < key(b); });
  std::vector<DuplicateString> duplicates;
  for (size_t start = 0, end = 0; start < strings.size(); start = end) {
    while (end < strings.size() && key(strings[end]) == key(strings[start])) ++end;
    if (end - start > 1)
      duplicates.push_back(
          {strings[start], end - start, (end - start - 1) * graph.nodes[strings[start]].size});
  }
  std::stable_sort(duplicates.begin(), duplicates.end(),
                   [](const auto& a, const auto& b) { return a.wasted > b.wasted; });
  return duplicates;
}

}  // namespace jitscope::analysis
