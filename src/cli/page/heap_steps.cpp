#include "cli/page/heap_steps.h"

#include "cli/common/terminal.h"

namespace jitscope::cli {

using namespace analysis;

uint32_t intern_short(HeapTexts& texts, std::string_view text) {
  constexpr size_t kWidth = 100;
  return texts.intern(text.size() <= kWidth ? std::string(text) : shorten(valid_utf8(text), kWidth));
}

HeapStep HeapSteps::to(NodeId node, PathOf owner, HeapTexts& texts) const {
  const HeapNode& object = graph.nodes[node];
  HeapStep step{texts.intern(""), texts.intern(graph.types[object.type]), texts.intern("")};
  if (node == kRootNode) return step;
  const uint32_t edge = paths.edge_to(node);
  const bool is_key = owner == PathOf::group && paths.groups()[paths.group_of(node)].is_key;
  step.edge = intern_short(texts, edge_text(graph, {.edge = graph.edges[edge], .is_key = is_key}, owner));
  if (shows_name(object, owner)) step.name = intern_short(texts, graph.texts[object.name]);
  step.is_programs = programs.has(paths.holder_of(node), edge);
  return step;
}

void write_steps(JsonWriter& json, const std::vector<HeapStep>& steps) {
  const ColumnWriter column(json, steps);
  column("edge", &HeapStep::edge);
  column("type", &HeapStep::type);
  column("name", &HeapStep::name);
  column("isPrograms", &HeapStep::is_programs);
}

}  // namespace jitscope::cli
