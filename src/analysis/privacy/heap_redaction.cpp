#include "analysis/privacy/heap_redaction.h"

#include <fmt/core.h>
#include <tsl/robin_map.h>

#include <algorithm>
#include <array>
#include <optional>

#include "analysis/privacy/declared_names.h"
#include "analysis/privacy/public_url.h"

namespace jitscope::analysis {
namespace {

constexpr uint32_t kUnset = UINT32_MAX;

// V8 names these after code, or after its own structures. It names any other kind of node after its value.
constexpr auto kNamedByV8 = std::to_array<std::string_view>(
    {"(closure)", "(code)", "(hidden)", "(array)", "(object shape)", "(synthetic)"});
constexpr auto kValuelessNames = std::to_array<std::string_view>(
    {"(concatenated string)", "(sliced string)", "heap number", "smi number", "symbol", "bigint"});

template <size_t kSize>
bool is_among(const std::array<std::string_view, kSize>& list, std::string_view text) {
  return std::find(list.begin(), list.end(), text) != list.end();
}

// A browser names an element after its start tag, and a window after its URL.
std::string public_type(const std::string& type) {
  constexpr std::string_view kDetached = "Detached ";
  const size_t start = type.starts_with(kDetached) ? kDetached.size() : 0;
  const bool has_attributes = type[start] == '<' && type.find("=\"") != std::string::npos;
  return has_attributes ? type.substr(0, type.find(' ', start)) + '>' : with_public_urls(type);
}

// Its references are numbered and named by the engine, not by the program.
bool is_engines_own(std::string_view type, HeapLabels labels) {
  if (labels == HeapLabels::v8) return type.starts_with('(') && type != "(closure)" && type != "(regexp)";
  return type == "(synthetic)" || type == "(string)" || type.starts_with("(js::") ||
         type.starts_with("(JS::");
}

class HeapRedactor {
 public:
  HeapRedactor(HeapGraph& graph, const std::set<std::string>& source_files)
      : graph_(graph), copies_(graph.texts.size(), kUnset), verdicts_(graph.texts.size()) {
    if (graph.labels != HeapLabels::fields) declared_.emplace(graph, source_files);
    copies_[0] = 0;
  }

  void run() {
    Interner<std::string> types;
    std::vector<uint32_t> new_types(graph_.types.size());
    for (uint32_t type = 0; type < new_types.size(); ++type)
      new_types[type] = types.intern(public_type(graph_.types[type]));
    for (NodeId id = 0; id < graph_.nodes.size(); ++id) {
      HeapNode& node = graph_.nodes[id];
      redact_edges(id);
      node.name = name_of(node);
      node.type = new_types[node.type];
    }
    graph_.types = std::move(types);
    graph_.texts = std::move(texts_);
  }

 private:
  enum class Verdict : uint8_t { none, declared, undeclared };

  uint32_t copy(uint32_t text) {
    uint32_t& known = copies_[text];
    if (known != kUnset) return known;
    // The label of a WeakMap's entry quotes its key and its value.
    const bool is_entry = graph_.texts[text].find("part of key (") != std::string::npos;
    return known = is_entry ? key_ : texts_.add(with_public_urls(graph_.texts[text]));
  }

  uint32_t stand_in(std::string_view content) {
    const auto [entry, is_new] = stand_ins_.try_emplace(content, texts_.size());
    if (is_new) texts_.add(fmt::format("<string {}>", stand_ins_.size()));
    return entry->second;
  }

  bool is_declared(uint32_t text) {
    Verdict& verdict = verdicts_[text];
    if (verdict == Verdict::none)
      verdict = !declared_ || declared_->has(graph_.texts[text]) ? Verdict::declared : Verdict::undeclared;
    return verdict == Verdict::declared;
  }

  uint32_t name_of(const HeapNode& node) {
    const std::string_view name = graph_.texts[node.name];
    if (name.empty()) return 0;
    if (node.is_string != 0) return stand_in(name);
    const std::string& type = graph_.types[node.type];
    const bool is_public = graph_.labels == HeapLabels::v8
                               ? is_among(kNamedByV8, type) || is_among(kValuelessNames, name)
                               : type == "(synthetic)" || is_declared(node.name);
    return is_public ? copy(node.name) : 0;
  }

  void redact_edges(NodeId id) {
    const std::string& type = graph_.types[graph_.nodes[id].type];
    const bool may_have_keys = graph_.labels != HeapLabels::fields && !is_engines_own(type, graph_.labels);
    const auto is_property = [&](uint32_t index) {
      return graph_.labels == HeapLabels::v8 ? graph_.is_property[index]
                                             : may_have_keys && graph_.edges[index].kind == EdgeKind::field;
    };
    const uint32_t start = graph_.edges_start(id);
    const uint32_t end = graph_.nodes[id].edges_end;
    const bool is_dictionary = type == "Object" && has_mostly_keys(start, end, is_property);
    for (uint32_t index = start; index < end; ++index) {
      HeapEdge& edge = graph_.edges[index];
      if (edge.kind == EdgeKind::element) {
        // An index is a key too, unless it only counts the elements of an array.
        if (may_have_keys && (type != "Array" || edge.label >= end - start)) edge.label = HeapEdge::kMaxLabel;
      } else if (is_property(index) && graph_.texts[edge.label] != "__proto__" &&
                 (is_dictionary || !is_declared(edge.label))) {
        edge.label = key_;
      } else {
        edge.label = copy(edge.label);
      }
    }
  }

  // Then a key such as `admin` is left out even if the source happens to have that word.
  template <class IsProperty>
  bool has_mostly_keys(uint32_t start, uint32_t end, IsProperty is_property) {
    constexpr uint32_t kFewestKeys = 4;
    uint32_t keys = 0;
    uint32_t fields = 0;
    for (uint32_t index = start; index < end; ++index) {
      if (is_property(index)) ++(is_declared(graph_.edges[index].label) ? fields : keys);
    }
    return keys >= kFewestKeys && keys > fields;
  }

  HeapGraph& graph_;
  std::optional<DeclaredNames> declared_;  // None where every label is a field.
  TextPool texts_;
  uint32_t key_ = texts_.add("(key)");
  std::vector<uint32_t> copies_;   // By the old number of a text.
  std::vector<Verdict> verdicts_;  // Likewise.
  tsl::robin_map<std::string_view, uint32_t> stand_ins_;
};

}  // namespace

void redact(HeapGraph& graph, const std::set<std::string>& source_files) {
  HeapRedactor(graph, source_files).run();
}

}  // namespace jitscope::analysis
