#include "cli/heap_report.h"

#include <fmt/core.h>

#include "cli/terminal.h"

namespace jitscope::cli {
namespace {

using namespace analysis;

constexpr size_t kNameWidth = 44;
constexpr size_t kStepsAtEachEnd = 12;

std::string edge_text(const HeapGraph& graph, HeapEdge edge, PathOf owner) {
  if (edge.kind == EdgeKind::field) return std::string(graph.texts[edge.label]);
  if (edge.kind == EdgeKind::ephemeron) return "(value in a weak table)";
  return owner == PathOf::object && edge.label < HeapEdge::kMaxLabel
             ? fmt::format("[{}]", uint32_t{edge.label})
             : "[]";
}

// The names of roots hold for a whole group; other names are only those of its example.
bool shows_name(const HeapNode& node, PathOf owner) {
  return owner == PathOf::object || (node.size == 0 && node.is_string == 0);
}

}  // namespace

std::string describe_node(const HeapGraph& graph, NodeId node) {
  if (node == kRootNode) return "(root)";
  const HeapNode& object = graph.nodes[node];
  const std::string type = shorten(graph.types[object.type], kNameWidth);
  const std::string name = shorten(valid_utf8(graph.texts[object.name]), kNameWidth);
  if (object.is_string != 0) return fmt::format("{} \"{}\"", type, name);
  return name.empty() ? type : type == "(synthetic)" ? name : type + ' ' + name;
}

void write_path(JsonWriter& json, const HeapGraph& graph, std::span<const PathStep> steps, PathOf owner) {
  json.objects("path", steps, [&](const PathStep& step) {
    const HeapNode& node = graph.nodes[step.edge.target];
    json.field("edge", edge_text(graph, step.edge, owner));
    json.field("type", graph.types[node.type]);
    json.field("name", shows_name(node, owner) ? graph.texts[node.name] : "");
    json.field("id", node.id);
    json.field("repeats", step.repeats);
  });
}

void print_path(const HeapGraph& graph, std::span<const PathStep> steps, PathOf owner) {
  Table table({"through", "to"});
  for (size_t i = 0; i < steps.size(); ++i) {
    if (i == kStepsAtEachEnd && steps.size() > 2 * kStepsAtEachEnd + 1) {
      table.add({"…", count_text(steps.size() - 2 * kStepsAtEachEnd, "more step")});
      i = steps.size() - kStepsAtEachEnd;
    }
    const HeapEdge edge = steps[i].edge;
    const HeapNode& node = graph.nodes[edge.target];
    std::string target = shows_name(node, owner) ? describe_node(graph, edge.target)
                                                 : shorten(graph.types[node.type], kNameWidth);
    if (owner == PathOf::object) target += fmt::format(" @{}", node.id);
    if (steps[i].repeats) target += ", and so on";
    table.add({shorten(valid_utf8(edge_text(graph, edge, owner)), kNameWidth), target});
  }
  table.print();
}

}  // namespace jitscope::cli
