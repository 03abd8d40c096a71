#include "analysis/heap/program_steps.h"

namespace jitscope::analysis {
namespace {

// The other references of one of V8's scopes are its variables.
bool is_scopes_own(std::string_view label) {
  return label == "previous" || label == "extension" || label == "scope_info" || label == "map";
}

}  // namespace

ProgramSteps::ProgramSteps(const HeapGraph& graph, const std::set<std::string>& source_files)
    : graph_(graph) {
  if (graph.labels != HeapLabels::fields) declared_.emplace(graph, source_files);
}

bool ProgramSteps::has(NodeId holder, uint32_t edge) const {
  if (graph_.edges[edge].kind != EdgeKind::field) return false;
  if (!declared_) return true;
  const std::string_view label = graph_.texts[graph_.edges[edge].label];
  const std::string& type = graph_.types[graph_.nodes[holder].type];
  const bool is_v8 = graph_.labels == HeapLabels::v8;
  const bool is_property = is_v8 ? graph_.is_property[edge] : !type.starts_with('(');
  const bool is_variable = is_v8 && type == "system / Context" && !is_scopes_own(label);
  if (!is_property && !is_variable) return false;
  // A property that nothing declares is a key.
  if (declared_->is_in_source(label) || (is_property && !declared_->has(label))) return true;
  return !declared_->has_source() && !label.starts_with('<') && !label.starts_with('(');
}

}  // namespace jitscope::analysis
