#include "cli/page/heap_snapshot.h"

#include <algorithm>

#include "analysis/heap/object_excerpt.h"
#include "analysis/heap/tree_excerpt.h"
#include "cli/common/sharing.h"
#include "cli/common/terminal.h"

namespace jitscope::cli {
namespace {

using namespace analysis;

constexpr size_t kTypesWithPaths = 1000;
constexpr size_t kObjectsOfType = 10;
constexpr size_t kObjectsPerTreeRow = 4;

class SnapshotWriter {
 public:
  SnapshotWriter(JsonWriter& json, const HeapSteps& steps, const RetainedSizes& sizes, HeapTexts& texts)
      : json_(json), steps_(steps), graph_(steps.graph), sizes_(sizes), texts_(texts) {}

  void write(size_t budget, PagePaths& page_paths) {
    const std::vector<TreeRow> tree = tree_excerpt(graph_, sizes_, steps_.paths, budget / kObjectsPerTreeRow);
    const std::vector<std::vector<RankedPath>> by_type = steps_.paths.ranked_by_type(sizes_);
    const std::span wanted_types = std::span(types_).first(std::min(types_.size(), kTypesWithPaths));
    for (const TreeRow& row : tree) objects_.offer(row.largest, static_cast<double>(row.retained));
    for (const TypeTotal& total : wanted_types) offer_objects_of(total, by_type[total.type]);
    objects_.choose(budget);
    page_paths.add(steps_, by_type, wanted_types, objects_.kept());
    json_.object("types", [&] { write_types(); });
    json_.object("tree", [&] { write_tree(tree); });
    json_.object("objects", [&] { write_objects(); });
    json_.object("retainers", [&] { write_neighbours(&ObjectExcerpt::retainers_of); });
    json_.object("references", [&] { write_neighbours(&ObjectExcerpt::references_of); });
  }

 private:
  void offer_objects_of(const TypeTotal& total, std::span<const RankedPath> paths) {
    // A small class of the program's still gets an example.
    const auto bytes = static_cast<double>(std::max(total.retained, sizes_.tree().retained[0] / 1000));
    for (double place = 1; const NodeId node : largest_[total.type]) {
      objects_.offer(node, bytes / place);
      place *= 2;
    }
    for (const RankedPath& path : heaviest_paths(paths))
      objects_.offer(path.group->example, static_cast<double>(path.retained));
  }

  // 0 if it is not kept.
  uint32_t index_of(NodeId node) const {
    const uint32_t index = objects_.kept().index_of(node);
    return index != KeptPaths::kNotKept ? index : 0;
  }

  void write_types() {
    const ColumnWriter column(json_, types_);
    column("type", [&](const TypeTotal& total) { return texts_.intern(graph_.types[total.type]); });
    column("count", &TypeTotal::count);
    column("self", &TypeTotal::self);
    column("retained", &TypeTotal::retained);
  }

  void write_tree(const std::vector<TreeRow>& rows) {
    std::vector<HeapStep> steps;
    for (const TreeRow& row : rows) {
      HeapStep& step =
          steps.emplace_back(steps_.to(row.largest, row.count == 1 ? PathOf::object : PathOf::group, texts_));
      if (row.count > 1) step.name = texts_.intern("");
      if (!row.has_one_step) step.edge = texts_.intern("");
    }
    write_steps(json_, steps);
    const ColumnWriter column(json_, rows);
    column("parent", &TreeRow::parent);
    column("largest", [&](const TreeRow& row) { return index_of(row.largest); });
    column("largestId", [&](const TreeRow& row) { return graph_.nodes[row.largest].id; });
    column("count", &TreeRow::count);
    column("self", &TreeRow::self);
    column("retained", &TreeRow::retained);
    column("more", &TreeRow::more);
    column("moreRetained", &TreeRow::more_retained);
  }

  void write_objects() {
    const KeptPaths& kept = objects_.kept();
    std::vector<HeapStep> steps;
    for (const NodeId node : kept.items()) steps.push_back(steps_.to(node, PathOf::object, texts_));
    write_steps(json_, steps);
    const ColumnWriter column(json_, kept.items());
    column("above", [&](NodeId node) { return kept.index_above(node); });
    column("depth", [&](NodeId node) { return kept.depth_of(node); });
    column("id", [&](NodeId node) { return graph_.nodes[node].id; });
    column("self", [&](NodeId node) { return graph_.nodes[node].size; });
    column("retained", [&](NodeId node) { return sizes_.of_node(node); });
  }

  void write_neighbours(Neighbours (ObjectExcerpt::*neighbours_of)(NodeId) const) {
    std::vector<Neighbours> lists;
    std::vector<std::pair<NodeId, Neighbour>> pairs;
    for (const NodeId node : objects_.kept().items()) {
      for (const Neighbour& each : lists.emplace_back((objects_.*neighbours_of)(node)).kept)
        pairs.emplace_back(node, each);
    }
    json_.object("lists", [&] {
      const ColumnWriter column(json_, lists);
      column("length", [](const Neighbours& list) { return list.kept.size(); });
      column("more", &Neighbours::more);
      column("moreRetained", &Neighbours::more_retained);
    });
    json_.object("entries", [&] {
      const ColumnWriter column(json_, pairs);
      column("object", [&](const auto& pair) { return index_of(pair.second.node); });
      column("edge", [&](const auto& pair) {
        return intern_short(texts_, edge_text(graph_, {graph_.edges[pair.second.edge]}, PathOf::object));
      });
      column("isDominated",
             [&](const auto& pair) { return sizes_.tree().dominates(pair.first, pair.second.node); });
    });
  }

  JsonWriter& json_;
  const HeapSteps& steps_;
  const HeapGraph& graph_;
  const RetainedSizes& sizes_;
  HeapTexts& texts_;
  std::vector<TypeTotal> types_ = reachable_types(graph_, sizes_);
  std::vector<std::vector<NodeId>> largest_ = largest_of_each_type(graph_, sizes_.tree(), kObjectsOfType);
  ObjectExcerpt objects_{graph_, sizes_, steps_.paths};
};

}  // namespace

void write_snapshot(JsonWriter& json, OpenHeap heap, const ReportOptions& report, size_t budget,
                    HeapTexts& texts, PagePaths& page_paths) {
  const HeapGraph& graph = heap.graph;
  const DominatorTree tree = find_dominators(graph);
  const RetainedSizes sizes(tree);
  // Paths are grouped while they have their names, so that the groups are those of `heap --why`.
  const RetainingPaths paths(graph);
  // This learns the runtime's names from the heap's strings, which redaction replaces.
  const ProgramSteps programs(graph, heap.code_files);
  heap = for_sharing(std::move(heap), report);
  const UnreachableTypes unreachable = unreachable_types(graph, tree);
  json.field("title", heap.title);
  json.field("bytes", tree.retained[0]);
  json.field("count", tree.nodes.size());
  json.field("garbageBytes", sum_of(unreachable.garbage).self);
  json.field("garbageCount", sum_of(unreachable.garbage).count);
  json.values("notes", notes_on(graph, tree.retained[0], unreachable.finalizing));
  const HeapSteps steps{graph, paths, programs};
  SnapshotWriter(json, steps, sizes, texts).write(budget, page_paths);
}

}  // namespace jitscope::cli
