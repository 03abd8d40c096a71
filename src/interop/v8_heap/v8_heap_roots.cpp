#include "interop/v8_heap/v8_heap_roots.h"

#include <algorithm>

namespace jitscope::interop {
namespace {

using namespace analysis;

constexpr std::string_view kModuleScopeLabel = "(module scope at exit)";  // docs/format.md has it.

class RootCorrector {
 public:
  RootCorrector(HeapGraph& graph, std::span<const std::string> kinds) : graph_(graph) {
    std::vector<bool> is_engines;
    for (const std::string& kind : kinds)
      is_engines.push_back(kind == "synthetic" || kind == "hidden" || kind == "native");
    for (NodeId node = 0; node < graph.nodes.size(); ++node) {
      if (is_engines[graph.nodes[node].type]) engines_own_.push_back(node);
    }
  }

  // An entry of a FinalizationRegistry whose target has died lasts only until the callback has run.
  void set_cleared_cells_apart() {
    std::vector<bool> is_cleared;
    for (const NodeId node : engines_own_) {
      const std::span<const HeapEdge> edges = graph_.edges_of(node);
      if (graph_.texts[graph_.nodes[node].name] != "system / WeakCell" ||
          std::any_of(edges.begin(), edges.end(), [&](HeapEdge edge) {
            return edge.kind == EdgeKind::weak && graph_.texts[edge.label] == "target";
          }))
        continue;
      is_cleared.resize(graph_.nodes.size());
      is_cleared[node] = true;
    }
    if (is_cleared.empty()) return;
    for (HeapEdge& edge : graph_.edges) {
      if (edge.retains() && is_cleared[edge.target]) edge = HeapEdge{edge.target, 0, EdgeKind::finalizer};
    }
  }

  // V8 and Node write these references as strong, although the collector frees what only they lead to.
  void weaken_false_roots() {
    const auto weaken = [](HeapEdge& edge) { edge = HeapEdge{edge.target, 0, EdgeKind::weak}; };
    each_edge_of({"(Internalized strings)", "(External strings)", "Node / CppgcWrapperList"}, weaken);
    each_edge_of({"(Strong roots)", "(Strong root list)"}, [&](HeapEdge& edge) {
      if (is_labelled(edge, "weak_refs_keep_during_job")) weaken(edge);
    });

    // Node lists all its C++ objects, but one whose handle is weak dies with its JavaScript object.
    std::vector<bool> has_weak_handle(graph_.nodes.size());
    each_edge_of({"(Global handles)"}, [&](HeapEdge edge) {
      if (!edge.retains()) has_weak_handle[edge.target] = true;
    });
    each_edge_of({"Node / CleanupQueue", "Node / BaseObjectList"}, [&](HeapEdge& listed) {
      for (const HeapEdge edge : graph_.edges_of(listed.target)) {
        if (is_labelled(edge, "native_to_javascript") && has_weak_handle[edge.target]) weaken(listed);
      }
    });
  }

  // Our agent holds the scope of every module for the snapshot at exit. That must not hide what else does.
  void keep_ended_scopes() {
    std::vector<HeapEdge*> handles;
    each_edge_of({"(Global handles)"}, [&](HeapEdge& edge) {
      if (edge.kind == EdgeKind::field && graph_.texts[edge.label].ends_with(kModuleScopeLabel))
        handles.push_back(&edge);
    });
    if (handles.empty() || graph_.texts.size() > HeapEdge::kMaxLabel) return;
    const uint32_t label = graph_.texts.add(kModuleScopeLabel);
    for (HeapEdge* edge : handles) *edge = HeapEdge{edge->target, label, EdgeKind::weak};
    std::vector<bool> is_held(graph_.nodes.size());
    graph_.spread(kRootNode, is_held);
    for (HeapEdge* edge : handles) {
      if (!is_held[edge->target]) edge->kind = EdgeKind::field;
    }
  }

 private:
  template <class Visit>
  void each_edge_of(std::initializer_list<std::string_view> names, Visit visit) {
    for (const NodeId node : engines_own_) {
      if (std::find(names.begin(), names.end(), graph_.texts[graph_.nodes[node].name]) == names.end())
        continue;
      for (uint32_t index = graph_.edges_start(node); index < graph_.nodes[node].edges_end; ++index)
        visit(graph_.edges[index]);
    }
  }

  bool is_labelled(HeapEdge edge, std::string_view label) const {
    return edge.kind == EdgeKind::field && graph_.texts[edge.label] == label;
  }

  HeapGraph& graph_;
  std::vector<NodeId> engines_own_;  // The program cannot give a name to these.
};

}  // namespace

void correct_v8_roots(HeapGraph& graph, std::span<const std::string> kinds) {
  RootCorrector corrector(graph, kinds);
  corrector.set_cleared_cells_apart();
  corrector.weaken_false_roots();
  corrector.keep_ended_scopes();
}

}  // namespace jitscope::interop
