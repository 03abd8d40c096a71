#include "analysis/heap/object_excerpt.h"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace jitscope::analysis {
namespace {

constexpr size_t kKeptReferences = 12;
constexpr size_t kKeptRetainers = 8;
// How much the first neighbour matters beside the object itself. The second matters half as much, and so on.
constexpr double kNeighbourWeight = 0.5;

}  // namespace

ObjectExcerpt::ObjectExcerpt(const HeapGraph& graph, const RetainedSizes& sizes, const RetainingPaths& paths)
    : graph_(graph),
      sizes_(sizes),
      paths_(paths),
      kept_(graph.nodes.size(), [&paths](NodeId node) { return paths.holder_of(node); }),
      starts_(graph.nodes.size() + 1) {
  const auto each_edge = [&](auto visit) {
    for (NodeId node = 0; node < graph.nodes.size(); ++node) {
      if (sizes.tree().ranks[node] == kNoNode) continue;
      for (uint32_t index = graph.edges_start(node); index < graph.nodes[node].edges_end; ++index) {
        if (graph.edges[index].retains()) visit(graph.edges[index].target, index);
      }
    }
  };
  each_edge([&](NodeId target, uint32_t /*index*/) { ++starts_[target]; });
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  incoming_.resize(starts_.back());
  each_edge([&](NodeId target, uint32_t index) { incoming_[--starts_[target]] = index; });
}

std::vector<Neighbour> ObjectExcerpt::all_retainers(NodeId node) const {
  std::vector<Neighbour> all;
  NodeId source = kRootNode;
  // They are stored from the last edge to the first.
  for (uint32_t at = starts_[node + 1]; at-- > starts_[node];)
    all.push_back({source = graph_.source_of(incoming_[at], source), incoming_[at]});
  return all;
}

std::vector<Neighbour> ObjectExcerpt::all_references(NodeId node) const {
  std::vector<Neighbour> all;
  for (uint32_t index = graph_.edges_start(node); index < graph_.nodes[node].edges_end; ++index) {
    if (graph_.edges[index].retains()) all.push_back({graph_.edges[index].target, index});
  }
  return all;
}

std::span<const Neighbour> ObjectExcerpt::largest(std::vector<Neighbour>& all, size_t count,
                                                  NodeId held) const {
  const DominatorTree& tree = sizes_.tree();
  count = std::min(count, all.size());
  std::ranges::partial_sort(all, all.begin() + count, std::greater(), [&](const Neighbour& each) {
    const bool is_on_path = held != kNoNode && each.node == paths_.holder_of(held);
    const bool is_outside = held != kNoNode && !tree.dominates(held, each.node);
    return std::tuple(is_on_path, is_outside, tree.retained[tree.ranks[each.node]], ~each.edge);
  });
  return std::span(all).first(count);
}

void ObjectExcerpt::choose(size_t budget) {
  const DominatorTree& tree = sizes_.tree();
  std::vector<bool> is_visited(graph_.nodes.size());
  while (!offers_.empty() && kept_.items().size() < budget) {
    const auto [bytes, node] = offers_.top();
    offers_.pop();
    if (is_visited[node]) continue;
    is_visited[node] = true;
    kept_.keep(node);
    // An object matters no more than it retains, unless it holds one that matters.
    std::vector<Neighbour> references = all_references(node);
    for (double place = 1; const Neighbour& each : largest(references, kKeptReferences)) {
      const auto own = static_cast<double>(tree.retained[tree.ranks[each.node]]);
      offer(each.node, kNeighbourWeight * std::min(bytes / place++, std::max(own, bytes / 1000)));
    }
    std::vector<Neighbour> retainers = all_retainers(node);
    for (double place = 1; const Neighbour& each : largest(retainers, kKeptRetainers, node))
      offer(each.node, kNeighbourWeight * bytes / place++);
  }
}

Neighbours ObjectExcerpt::split(std::vector<Neighbour> all, size_t count, NodeId held) const {
  Neighbours result;
  const auto is_kept = [&](const Neighbour& each) {
    return kept_.index_of(each.node) != KeptPaths::kNotKept;
  };
  std::ranges::copy_if(all, std::back_inserter(result.kept), is_kept);
  std::erase_if(all, is_kept);
  count = largest(result.kept, count, held).size();
  all.insert(all.end(), result.kept.begin() + count, result.kept.end());
  result.kept.resize(count);

  std::vector<uint32_t> ranks;
  ranks.reserve(all.size());
  for (const Neighbour& each : all) ranks.push_back(sizes_.tree().ranks[each.node]);
  std::sort(ranks.begin(), ranks.end());
  result.more = ranks.size();
  result.more_retained = sizes_.of(ranks);
  return result;
}

Neighbours ObjectExcerpt::retainers_of(NodeId node) const {
  return split(all_retainers(node), kKeptRetainers, node);
}

Neighbours ObjectExcerpt::references_of(NodeId node) const {
  return split(all_references(node), kKeptReferences);
}

std::vector<std::vector<NodeId>> largest_of_each_type(const HeapGraph& graph, const DominatorTree& tree,
                                                      size_t count) {
  const auto retained = [&](NodeId node) { return tree.retained[tree.ranks[node]]; };
  std::vector<std::vector<NodeId>> by_type(graph.types.size());
  for (NodeId node = 0; node < graph.nodes.size(); ++node) {
    if (tree.ranks[node] == kNoNode) continue;
    std::vector<NodeId>& best = by_type[graph.nodes[node].type];
    if (best.size() == count && retained(node) <= retained(best.back())) continue;
    best.insert(std::ranges::upper_bound(best, retained(node), std::greater(), retained), node);
    if (best.size() > count) best.pop_back();
  }
  return by_type;
}

}  // namespace jitscope::analysis
