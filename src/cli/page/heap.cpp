// The answers of `heap`, `heap --tree` and `heap --why`. The graph itself would be too large for a page.

#include <algorithm>

#include "analysis/heap_summary.h"
#include "cli/heap_report.h"
#include "cli/page/sections.h"

namespace jitscope::cli {
namespace {

using namespace analysis;

constexpr size_t kTypes = 1000;
constexpr size_t kPaths = 3;
constexpr size_t kRetainers = 500;
constexpr ptrdiff_t kStepsAtEachEnd = 15;

void write_short_path(JsonWriter& json, const HeapGraph& graph, std::vector<PathStep> steps, PathOf owner) {
  const ptrdiff_t omitted = std::max<ptrdiff_t>(std::ssize(steps) - 2 * kStepsAtEachEnd, 0);
  if (omitted > 0) steps.erase(steps.begin() + kStepsAtEachEnd, steps.end() - kStepsAtEachEnd);
  json.field("omitted", omitted);
  write_path(json, graph, steps, owner);
}

}  // namespace

void write_heap(JsonWriter& json, const OpenHeap& heap) {
  const HeapGraph& graph = heap.graph;
  const DominatorTree tree = find_dominators(graph);
  const RetainingPaths paths(graph);
  std::vector<std::vector<const PathGroup*>> groups(graph.types.size());
  for (const PathGroup& group : paths.groups()) groups[graph.nodes[group.example].type].push_back(&group);
  std::vector<TypeTotal> types = reachable_types(graph, tree);
  std::erase_if(types, [&](const TypeTotal& total) { return graph.types[total.type] == "(synthetic)"; });
  std::vector<Retainer> retainers = largest_retainers(graph, tree);
  retainers.resize(std::min(retainers.size(), kRetainers));

  json.object("heap", [&] {
    json.field("title", heap.title);
    json.field("bytes", tree.retained[0]);
    json.field("objects", tree.nodes.size());
    json.field("typeCount", types.size());
    json.objects(
        "types", std::span(types).first(std::min(types.size(), kTypes)), [&](const TypeTotal& total) {
          json.field("type", graph.types[total.type]);
          json.field("count", total.count);
          json.field("self", total.self);
          json.field("retained", total.retained);
          std::vector<const PathGroup*>& own = groups[total.type];
          std::stable_sort(own.begin(), own.end(), [](auto* a, auto* b) { return a->count > b->count; });
          json.objects("paths", std::span(own).first(std::min(own.size(), kPaths)),
                       [&](const PathGroup* group) {
                         json.field("count", group->count);
                         json.field("self", group->self);
                         write_short_path(json, graph, paths.path_to(*group), PathOf::group);
                       });
        });
    json.objects("retainers", retainers, [&](const Retainer& row) {
      json.field("depth", row.depth);
      json.field("label", row.count == 1 ? describe_node(graph, row.largest)
                                         : graph.types[graph.nodes[row.largest].type]);
      json.field("count", row.count);
      json.field("retained", row.retained);
      write_short_path(json, graph, paths.path_to(row.largest), PathOf::object);
    });
  });
}

}  // namespace jitscope::cli
