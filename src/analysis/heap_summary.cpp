#include "analysis/heap_summary.h"

#include <algorithm>
#include <map>
#include <numeric>

namespace jitscope::analysis {
namespace {

// The tree in an order where each subtree is one stretch.
struct Layout {
  std::vector<uint32_t> order;  // Ranks.
  std::vector<uint32_t> sizes;  // Of subtrees, by rank.

  explicit Layout(const DominatorTree& tree) : order(tree.nodes.size()), sizes(tree.nodes.size(), 1) {
    for (size_t rank = sizes.size() - 1; rank > 0; --rank) sizes[tree.dominators[rank]] += sizes[rank];
    std::vector<uint32_t> next(sizes.size(), 1);  // Where each one's next child goes.
    for (uint32_t rank = 1; rank < sizes.size(); ++rank) {
      uint32_t& place = next[tree.dominators[rank]];
      order[place] = rank;
      next[rank] = place + 1;
      place += sizes[rank];
    }
  }
};

std::vector<TypeTotal> ranked(std::vector<TypeTotal> totals) {
  for (uint32_t type = 0; type < totals.size(); ++type) totals[type].type = type;
  std::erase_if(totals, [](const TypeTotal& total) { return total.count == 0; });
  std::stable_sort(totals.begin(), totals.end(), [](const TypeTotal& a, const TypeTotal& b) {
    return std::tie(a.retained, a.self) > std::tie(b.retained, b.self);
  });
  return totals;
}

}  // namespace

std::vector<TypeTotal> reachable_types(const HeapGraph& graph, const DominatorTree& tree) {
  const Layout layout(tree);
  std::vector<TypeTotal> totals(graph.types.size());
  std::vector<uint32_t> counted_until(graph.types.size());
  for (uint32_t place = 0; place < layout.order.size(); ++place) {
    const uint32_t rank = layout.order[place];
    const HeapNode& node = graph.nodes[tree.nodes[rank]];
    TypeTotal& total = totals[node.type];
    ++total.count;
    total.self += node.size;
    if (place < counted_until[node.type]) continue;
    total.retained += tree.retained[rank];
    counted_until[node.type] = place + layout.sizes[rank];
  }
  return ranked(std::move(totals));
}

std::vector<TypeTotal> unreachable_types(const HeapGraph& graph, const DominatorTree& tree) {
  std::vector<TypeTotal> totals(graph.types.size());
  for (NodeId node = 0; node < graph.nodes.size(); ++node) {
    if (tree.ranks[node] != kNoNode) continue;
    ++totals[graph.nodes[node].type].count;
    totals[graph.nodes[node].type].self += graph.nodes[node].size;
  }
  return ranked(std::move(totals));
}

std::vector<Retainer> largest_retainers(const HeapGraph& graph, const DominatorTree& tree) {
  constexpr uint32_t kMaxDepth = 12;
  struct Group {
    Retainer row;
    std::vector<uint32_t> places;
  };
  const Layout layout(tree);
  std::vector<Retainer> rows;
  for (std::vector<Group> pending = {{{0, kRootNode, 1, tree.retained[0]}, {0}}}; !pending.empty();) {
    const Group group = std::move(pending.back());
    pending.pop_back();
    rows.push_back(group.row);
    if (group.row.depth == kMaxDepth) continue;

    std::map<uint32_t, Group> children;
    for (const uint32_t parent : group.places) {
      const uint32_t end = parent + layout.sizes[layout.order[parent]];
      for (uint32_t place = parent + 1; place < end; place += layout.sizes[layout.order[place]]) {
        const uint32_t rank = layout.order[place];
        auto& [row, places] = children[graph.nodes[tree.nodes[rank]].type];
        if (row.count++ == 0 || tree.retained[rank] > tree.retained[tree.ranks[row.largest]])
          row.largest = tree.nodes[rank];
        row.depth = group.row.depth + 1;
        row.retained += tree.retained[rank];
        places.push_back(place);
      }
    }
    const auto first = static_cast<std::ptrdiff_t>(pending.size());
    for (auto& [type, child] : children) {
      if (child.row.retained > tree.retained[0] / 100) pending.push_back(std::move(child));
    }
    std::sort(pending.begin() + first, pending.end(),
              [](const Group& a, const Group& b) { return a.row.retained < b.row.retained; });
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
