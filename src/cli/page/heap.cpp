// The answers of `heap`, `heap --tree` and `heap --why`. The graph itself would be too large for a page.

#include "cli/page/heap.h"

#include <algorithm>

#include "analysis/heap/heap_summary.h"
#include "base/error.h"
#include "cli/common/sharing.h"
#include "cli/heap/heap_report.h"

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

void write_heap(JsonWriter& json, OpenHeap heap, const ReportOptions& report) {
  const HeapGraph& graph = heap.graph;
  const DominatorTree tree = find_dominators(graph);
  const RetainedSizes sizes(tree);
  // Paths are grouped while they have their names, so that the groups are those of `heap --why`.
  const RetainingPaths paths(graph);
  heap = for_sharing(std::move(heap), report);
  const std::vector<std::vector<RankedPath>> paths_by_type = paths.ranked_by_type(sizes);
  std::vector<TypeTotal> types = reachable_types(graph, sizes);
  std::erase_if(types, [&](const TypeTotal& total) { return graph.types[total.type] == "(synthetic)"; });
  std::vector<Retainer> retainers = largest_retainers(graph, sizes);
  retainers.resize(std::min(retainers.size(), kRetainers));

  json.object("heap", [&] {
    json.field("title", heap.title);
    json.field("bytes", tree.retained[0]);
    json.field("objects", tree.nodes.size());
    json.values("notes", notes_on(graph, tree.retained[0], unreachable_types(graph, tree).finalizing));
    json.field("typeCount", types.size());
    json.objects(
        "types", std::span(types).first(std::min(types.size(), kTypes)), [&](const TypeTotal& total) {
          json.field("type", graph.types[total.type]);
          json.field("count", total.count);
          json.field("self", total.self);
          json.field("retained", total.retained);
          const std::span own = paths_by_type[total.type];
          json.objects("paths", own.first(std::min(own.size(), kPaths)), [&](const RankedPath& path) {
            json.field("count", path.group->count);
            json.field("self", path.group->self);
            json.field("retained", path.retained);
            write_short_path(json, graph, paths.path_to(*path.group), PathOf::group);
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

}  // namespace

std::vector<std::string> write_heaps(JsonWriter& json, std::span<const HeapRun> runs) {
  const auto& [inputs, profile, report] = runs.back();
  if (profile != nullptr && profile->snapshots.empty() && !report.snapshot) return {};
  try {
    write_heap(json, profile != nullptr ? open_snapshot(inputs, *profile, report) : open_heap(inputs, report),
               report);
  } catch (const Error& error) {
    if (profile == nullptr || report.snapshot) throw;
    return {error.what()};
  }
  return {};
}

}  // namespace jitscope::cli
