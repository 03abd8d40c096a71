#include "analysis/heap/retaining_paths.h"

#include <algorithm>
#include <unordered_map>

#include "analysis/privacy/dictionary_keys.h"

namespace jitscope::analysis {
namespace {

constexpr int kLongestCycle = 6;

uint64_t mix(uint64_t hash, uint64_t part) { return (hash ^ hash >> 29) * 0x9e3779b97f4a7c15 + part; }

// Hashes the text of steps, since the numbers of texts and types differ between snapshots.
class StepHasher {
 public:
  explicit StepHasher(const HeapGraph& graph) : graph_(graph), types_(graph.types.size()) {
    for (uint32_t type = 0; type < types_.size(); ++type)
      types_[type] = std::hash<std::string>()(graph.types[type]);
  }

  uint64_t operator()(HeapEdge edge, bool is_key) const {
    const HeapNode& target = graph_.nodes[edge.target];
    const std::hash<std::string_view> hash_text;
    const uint64_t label = edge.kind == EdgeKind::field && !is_key ? hash_text(graph_.texts[edge.label])
                                                                   : static_cast<uint64_t>(edge.kind);
    // Roots, which have no size, are told apart by their names.
    const bool is_root = target.size == 0 && target.is_string == 0;
    return mix(mix(label, types_[target.type]), is_root ? hash_text(graph_.texts[target.name]) : 0);
  }

 private:
  const HeapGraph& graph_;
  std::vector<uint64_t> types_;
};

}  // namespace

RetainingPaths::RetainingPaths(const HeapGraph& graph)
    : graph_(graph), arrivals_(graph.nodes.size()), groups_{{kRootNode, 1, graph.nodes[kRootNode].size}} {
  const StepHasher hash_step(graph);
  std::vector<uint64_t> last_steps = {0};        // By group.
  std::unordered_map<uint64_t, uint32_t> known;  // By shape, with those that lead back to an earlier group.
  const auto group_after = [&](uint32_t parent, HeapEdge edge, bool is_key) {
    const uint64_t step = hash_step(edge, is_key);
    const auto [entry, is_new] = known.try_emplace(mix(groups_[parent].shape, step), groups_.size());
    if (!is_new) return entry->second;
    // An element, a key or an engine's own field says too little to tell a cycle from mere nesting.
    uint32_t earlier = edge.kind == EdgeKind::field && !is_key ? parent : 0;
    for (int i = 0; i < kLongestCycle && earlier != 0; ++i, earlier = groups_[earlier].parent) {
      if (last_steps[earlier] != step || graph.types[graph.nodes[edge.target].type].starts_with('('))
        continue;
      groups_[earlier].repeats = true;
      return entry->second = earlier;
    }
    groups_.push_back({.example = edge.target, .shape = entry->first, .parent = parent, .is_key = is_key});
    last_steps.push_back(step);
    return entry->second;
  };

  DictionaryKeys keys(graph);
  std::vector<NodeId> queue = {kRootNode};
  queue.reserve(graph.nodes.size());
  arrivals_[kRootNode].from = kRootNode;
  for (size_t next = 0; next < queue.size(); ++next) {
    const NodeId node = queue[next];
    for (uint32_t index = graph.edges_start(node); index < graph.nodes[node].edges_end; ++index) {
      const HeapEdge edge = graph.edges[index];
      if (!edge.retains() || arrivals_[edge.target].from != kNoNode) continue;
      const uint32_t own = group_after(arrivals_[node].group, edge, keys.is_key(node, index));
      arrivals_[edge.target] = {node, index, own};
      ++groups_[own].count;
      groups_[own].self += graph.nodes[edge.target].size;
      queue.push_back(edge.target);
    }
  }
}

std::vector<PathStep> RetainingPaths::path_to(NodeId node) const {
  std::vector<PathStep> steps;
  for (; node != kRootNode && arrivals_[node].from != kNoNode; node = arrivals_[node].from)
    steps.push_back({graph_.edges[arrivals_[node].edge]});
  std::reverse(steps.begin(), steps.end());
  return steps;
}

std::vector<PathStep> RetainingPaths::path_to(const PathGroup& group) const {
  std::vector<PathStep> steps;
  for (const PathGroup* at = &group; at->example != kRootNode; at = &groups_[at->parent])
    steps.push_back({graph_.edges[arrivals_[at->example].edge], at->repeats, at->is_key});
  std::reverse(steps.begin(), steps.end());
  return steps;
}

std::vector<std::vector<RankedPath>> RetainingPaths::ranked_by_type(const RetainedSizes& sizes) const {
  const std::vector<uint64_t> retained =
      sizes.by_group(groups_.size(), [&](NodeId node) { return arrivals_[node].group; });
  std::vector<std::vector<RankedPath>> by_type(graph_.types.size());
  for (size_t group = 0; group < groups_.size(); ++group)
    by_type[graph_.nodes[groups_[group].example].type].push_back({&groups_[group], retained[group]});
  for (std::vector<RankedPath>& paths : by_type) {
    std::stable_sort(paths.begin(), paths.end(), [](const RankedPath& a, const RankedPath& b) {
      return std::tie(a.retained, a.group->count) > std::tie(b.retained, b.group->count);
    });
  }
  return by_type;
}

}  // namespace jitscope::analysis
