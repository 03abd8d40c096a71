#include "analysis/privacy/declared_names.h"

#include <array>

#include "analysis/privacy/source_scan.h"
#include "symbols/percent_decode.h"

namespace jitscope::analysis {
namespace {

// The language's own, and the names that SpiderMonkey gives to the inner references of an object.
constexpr auto kEngineNames = std::to_array<std::string_view>({"",
                                                               "<symbol>",
                                                               "__proto__",
                                                               "constructor",
                                                               "prototype",
                                                               "shape",
                                                               "script",
                                                               "atom",
                                                               "key",
                                                               "value",
                                                               "callee_slot",
                                                               "enclosing_environment",
                                                               "(internal slot)",
                                                               "**SYMBOL KEY**",
                                                               "hashset element",
                                                               "global-builtin-ctor",
                                                               "global-builtin-ctor-proto",
                                                               "global-builtin-proto",
                                                               "global-lexical-env",
                                                               "global-intrinsics-holder",
                                                               "module bindings environment",
                                                               "module bindings binding name"});

// From a function's baseline code through its bytecode and constant pool to an object literal.
constexpr int kDepthOfConstants = 4;

// An ES module is named by its URL.
std::string path_of_script(std::string_view name) {
  constexpr std::string_view kScheme = "file://";
  if (!name.starts_with(kScheme)) return std::string(name);
  return symbols::percent_decode(name.substr(kScheme.size(), name.find_first_of("?#") - kScheme.size()));
}

// The name of the script of a function's shared part, or "".
std::string_view script_of(const HeapGraph& graph, NodeId function) {
  for (const HeapEdge edge : graph.edges_of(function)) {
    if (edge.kind != EdgeKind::field) continue;
    const std::string_view label = graph.texts[edge.label];
    if (label == "script" || label == "script_or_debug_info")
      return graph.texts[graph.nodes[edge.target].name];
  }
  return {};
}

}  // namespace

DeclaredNames::DeclaredNames(const HeapGraph& graph, std::set<std::string> source_files) {
  for (const std::string_view name : kEngineNames) add(name);
  for (uint32_t type = 0; type < graph.types.size(); ++type) add(graph.types[type]);
  if (graph.labels == HeapLabels::v8) add_from_v8(graph, source_files);
  scan_source_files(source_files, [&](SourceToken token, std::string_view text) {
    if (token == SourceToken::identifier) add(text, true);
  });
}

bool DeclaredNames::is_in_source(std::string_view name) const {
  const bool* found = find(name);
  return found != nullptr && *found;
}

const bool* DeclaredNames::find(std::string_view name) const {
  constexpr std::string_view kSymbol = "<symbol ";
  if (const auto whole = names_.find(name); whole != names_.end()) return &whole->second;
  if (name.starts_with("get ") || name.starts_with("set ")) name.remove_prefix(4);
  if (name.starts_with(kSymbol) && name.ends_with('>'))
    name = name.substr(kSymbol.size(), name.size() - kSymbol.size() - 1);
  if (name.starts_with('#')) name.remove_prefix(1);
  const auto found = names_.find(name);
  return found != names_.end() ? &found->second : nullptr;
}

void DeclaredNames::add(std::string_view name, bool is_in_source) {
  auto found = names_.find(name);
  if (found == names_.end()) found = names_.emplace(name, false).first;
  if (is_in_source) found.value() = has_source_ = true;
}

void DeclaredNames::add_from_v8(const HeapGraph& graph, std::set<std::string>& source_files) {
  std::vector<bool> seen(graph.nodes.size());
  std::set<std::string_view> scripts;
  for (NodeId id = 0; id < graph.nodes.size(); ++id) {
    const std::string& type = graph.types[graph.nodes[id].type];
    const std::string_view name = graph.texts[graph.nodes[id].name];
    // V8 names a function as the source does, even if the program gave it another name.
    if (type == "(closure)") add(name);
    if (type == "(synthetic)" && name == "(Read-only roots)") add_constants(graph, id, 0, seen);
    if (type == "(synthetic)" && name == "(Eternal handles)") add_symbols(graph, id, seen);
    if (type != "(code)") continue;
    const std::string_view script = script_of(graph, id);
    scripts.insert(script);
    if (!script.starts_with("node:")) continue;
    // Node's own scripts are in no file, and none of their strings is a secret.
    for (const HeapEdge edge : graph.edges_of(id)) {
      if (edge.kind == EdgeKind::field && graph.texts[edge.label].ends_with("function_data"))
        add_constants(graph, edge.target, kDepthOfConstants, seen);
    }
  }
  for (const std::string_view script : scripts) {
    if (std::string path = path_of_script(script); path.starts_with('/'))
      source_files.insert(std::move(path));
  }
}

// Node keeps its private symbols for ever.
void DeclaredNames::add_symbols(const HeapGraph& graph, NodeId root, std::vector<bool>& seen) {
  for (const HeapEdge edge : graph.edges_of(root)) {
    if (graph.nodes[edge.target].is_string == 0 &&
        graph.texts[graph.nodes[edge.target].name] == "private symbol")
      add_constants(graph, edge.target, 0, seen);
  }
}

void DeclaredNames::add_constants(const HeapGraph& graph, NodeId code, int depth, std::vector<bool>& seen) {
  seen[code] = true;
  for (const HeapEdge edge : graph.edges_of(code)) {
    const HeapNode& target = graph.nodes[edge.target];
    if (target.is_string != 0) add(graph.texts[target.name]);
    // An inner function has its own turn. Feedback holds the keys that the code has met.
    if (depth > 0 && !seen[edge.target] && graph.types[target.type] == "(code)" &&
        script_of(graph, edge.target).empty() &&
        graph.texts[target.name].find("eedback") == std::string::npos)
      add_constants(graph, edge.target, depth - 1, seen);
  }
}

}  // namespace jitscope::analysis
