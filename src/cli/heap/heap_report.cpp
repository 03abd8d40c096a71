#include "cli/heap/heap_report.h"

#include <fmt/format.h>

#include "cli/common/terminal.h"

namespace jitscope::cli {
namespace {

using namespace analysis;

constexpr size_t kNameWidth = 44;
constexpr size_t kStepsAtEachEnd = 12;

}  // namespace

std::string edge_text(const HeapGraph& graph, const PathStep& step, PathOf owner) {
  const HeapEdge edge = step.edge;
  if (step.is_key) return "(key)";
  if (edge.kind == EdgeKind::field) return std::string(graph.texts[edge.label]);
  if (edge.kind == EdgeKind::ephemeron) return "(value in a weak table)";
  return owner == PathOf::object && edge.label < HeapEdge::kMaxLabel
             ? fmt::format("[{}]", uint32_t{edge.label})
             : "[]";
}

bool shows_name(const HeapNode& node, PathOf owner) {
  return owner == PathOf::object || (node.size == 0 && node.is_string == 0);
}

std::string describe_node(const HeapGraph& graph, NodeId node) {
  if (node == kRootNode) return "(root)";
  const HeapNode& object = graph.nodes[node];
  const std::string type = shorten(graph.types[object.type], kNameWidth);
  const std::string name = shorten(valid_utf8(graph.texts[object.name]), kNameWidth);
  if (object.is_string != 0) return fmt::format("{} \"{}\"", type, name);
  return name.empty() ? type : type == "(synthetic)" ? name : type + ' ' + name;
}

std::vector<std::string> notes_on(const HeapGraph& graph, uint64_t reachable_bytes,
                                  std::span<const TypeTotal> finalizing) {
  constexpr size_t kTypes = 3;
  constexpr uint64_t kLeastLoss = 5'000'000;
  std::vector<std::string> notes = graph.notes;
  if (!finalizing.empty()) {
    std::vector<std::string> types;
    for (const TypeTotal& total : finalizing.first(std::min(finalizing.size(), kTypes)))
      types.push_back(number_text(total.count) + ' ' + shorten(graph.types[total.type], kNameWidth));
    const TypeTotal sum = sum_of(finalizing);
    notes.push_back(fmt::format("Another {} in {} is dead, and waits for finalizers to run: {}{}.",
                                size_text(sum.self), count_text(sum.count, "object"), fmt::join(types, ", "),
                                finalizing.size() > kTypes ? " and others" : ""));
  }
  if (graph.peak_bytes > std::max(2 * reachable_bytes, reachable_bytes + kLeastLoss)) {
    notes.push_back(fmt::format(
        "{} was alive earlier in the run. The program let go of most of that before it ended, so this "
        "snapshot lacks it; record with --heap=SECONDS to see it.",
        size_text(graph.peak_bytes)));
  } else if (graph.has_lost_scope) {
    notes.emplace_back(
        "The variables of the main script were collected before the program ended, so this snapshot lacks "
        "them; record with --heap=SECONDS to see them.");
  }
  return notes;
}

void write_path(JsonWriter& json, const HeapGraph& graph, std::span<const PathStep> steps, PathOf owner) {
  json.objects("path", steps, [&](const PathStep& step) {
    const HeapNode& node = graph.nodes[step.edge.target];
    json.field("edge", edge_text(graph, step, owner));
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
    table.add({shorten(valid_utf8(edge_text(graph, steps[i], owner)), kNameWidth), target});
  }
  table.print();
}

}  // namespace jitscope::cli
