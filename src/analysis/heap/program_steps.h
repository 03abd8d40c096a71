#pragma once

// Tells the references that the program made from those of its runtime, so that a path can be shown from the
// first name that the user knows. In doubt a reference is the program's, and so stays in sight.

#include <optional>

#include "analysis/heap/heap_graph.h"
#include "analysis/privacy/declared_names.h"

namespace jitscope::analysis {

// It borrows its graph.
class ProgramSteps {
 public:
  ProgramSteps(const HeapGraph& graph, const std::set<std::string>& source_files);

  // `edge` is an index into HeapGraph::edges, and is one of those of `holder`.
  bool has(NodeId holder, uint32_t edge) const;

 private:
  const HeapGraph& graph_;
  std::optional<DeclaredNames> declared_;  // None where every label is a field.
};

}  // namespace jitscope::analysis
