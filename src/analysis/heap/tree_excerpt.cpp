#include "analysis/heap/tree_excerpt.h"

#include <algorithm>
#include <map>

#include "analysis/heap/heap_summary.h"

namespace jitscope::analysis {
namespace {

constexpr size_t kChildRows = 20;
// Each level counts for less, or else a linked list would take all rows.
constexpr double kLevelWeight = 0.85;
constexpr double kLeastRowShare = 1e-5;

struct OpenRow {
  uint32_t row;
  double weight;
  std::vector<uint32_t> ranks;
};

TreeRow row_of(const HeapGraph& graph, const DominatorTree& tree, const RetainingPaths& paths,
               const DominatedGroup& group, uint32_t parent) {
  TreeRow row{parent, group.largest, group.ranks.size(), 0, group.retained, true};
  for (const uint32_t rank : group.ranks) {
    const NodeId node = tree.nodes[rank];
    row.self += graph.nodes[node].size;
    row.has_one_step = row.has_one_step && paths.group_of(node) == paths.group_of(group.largest);
  }
  return row;
}

}  // namespace

std::vector<TreeRow> tree_excerpt(const HeapGraph& graph, const RetainedSizes& sizes,
                                  const RetainingPaths& paths, size_t budget) {
  const DominatorTree& tree = sizes.tree();
  const uint64_t total = tree.retained[0];
  std::vector<TreeRow> rows = {{.count = 1, .self = graph.nodes[kRootNode].size, .retained = total}};
  std::multimap<double, OpenRow, std::greater<>> open;  // By weighted bytes.
  open.emplace(total, OpenRow{0, 1, {0}});
  while (!open.empty()) {
    const auto first = open.extract(open.begin());
    const OpenRow& parent = first.mapped();
    const bool has_room = rows.size() < budget && first.key() >= kLeastRowShare * static_cast<double>(total);
    std::vector<DominatedGroup> groups = groups_below(graph, sizes, parent.ranks);
    std::vector<uint32_t> left_out;
    for (size_t i = 0; i < groups.size(); ++i) {
      DominatedGroup& group = groups[i];
      if (!has_room || (i >= kChildRows && group.retained <= total / 1000)) {
        left_out.insert(left_out.end(), group.ranks.begin(), group.ranks.end());
        continue;
      }
      rows.push_back(row_of(graph, tree, paths, group, parent.row));
      const double weight = parent.weight * kLevelWeight;
      open.emplace(weight * static_cast<double>(group.retained),
                   OpenRow{static_cast<uint32_t>(rows.size() - 1), weight, std::move(group.ranks)});
    }
    std::sort(left_out.begin(), left_out.end());
    rows[parent.row].more = left_out.size();
    rows[parent.row].more_retained = sizes.of(left_out);
  }
  return rows;
}

}  // namespace jitscope::analysis
